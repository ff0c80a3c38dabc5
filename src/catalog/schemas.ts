import { own } from '../core/json/value.ts';
import type { Generated } from './compile.ts';
import { GENERATED } from './generated/index.ts';
import type { Profile } from './profile.ts';

/** Nothing, until `npm run generate` has seen the profile. */
export const findSchema = ({ name }: Profile): Generated | undefined => own(GENERATED, name);
