import { crossplane } from './crossplane/index.ts';
import type { Dialect } from './dialect.ts';
import { native } from './native/index.ts';
import { clusterApi, serviceOperator } from './unread.ts';
import { upbound } from './upbound/index.ts';

export const DIALECTS: readonly Dialect[] = [native, crossplane, upbound, clusterApi, serviceOperator];
