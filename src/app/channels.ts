import { createChannel } from '../chat/post.ts';
import { slack } from '../chat/slack.ts';
import { teams } from '../chat/teams.ts';
import type { Channel } from '../reconcile/ports/channel.ts';
import type { Settings } from './settings.ts';

export const CHANNELS = {
  slack: { service: slack, setting: 'TRUEUP_SLACK_WEBHOOK' },
  teams: { service: teams, setting: 'TRUEUP_TEAMS_WEBHOOK' },
} as const;

export const channelsOf = (settings: Settings): Channel[] =>
  Object.values(CHANNELS).flatMap(({ service, setting }) => {
    const url = settings[setting];
    return url === undefined ? [] : createChannel(service, url);
  });
