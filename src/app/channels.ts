import type { Channel } from '../reconcile/ports/channel.ts';
import type { Settings } from './settings.ts';

export const channelsOf = (settings: Settings): Channel[] => (void settings, []);
