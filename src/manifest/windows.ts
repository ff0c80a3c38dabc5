import { Cron } from 'croner';
import { asText } from '../core/json/value.ts';
import type { Window } from '../core/policy.ts';
import type { Report } from './diagnostics/report.ts';
import { fieldOf, type Value } from './values/value.ts';

const DURATION = /^(?:(\d{1,3})d)?(?:(\d{1,4})h)?(?:(\d{1,5})m)?$/;

function minutesIn(text: string): number {
  const [, days = 0, hours = 0, minutes = 0] = DURATION.exec(text) ?? [];
  return (Number(days) * 24 + Number(hours)) * 60 + Number(minutes);
}

function succeeds(attempt: () => unknown): boolean {
  try {
    return Boolean(attempt());
  } catch {
    return false;
  }
}

const RULES = {
  cron: {
    isValid: (text: string) =>
      text.trim().split(/\s+/).length === 5 && succeeds(() => new Cron(text).nextRun()),
    advice: 'Give five fields, minute first, such as "0 2 * * 6" for Saturdays at 02:00.',
  },
  duration: {
    isValid: (text: string) => minutesIn(text) > 0,
    advice: 'Give a length such as 4h, 90m or 1d12h.',
  },
  timeZone: {
    isValid: (timeZone: string) => succeeds(() => new Intl.DateTimeFormat('en', { timeZone })),
    advice: 'Give a name such as Europe/Berlin.',
  },
};

export function readWindows(windows: Value | undefined, report: Report): Window[] {
  return Array.from(windows?.below?.values() ?? [], (window) => {
    const read = (name: keyof typeof RULES, fallback = '') => {
      const field = fieldOf(window, name);
      const text = asText(field?.json) || fallback;
      const { isValid, advice } = RULES[name];
      if (!isValid(text) && !window.lossy)
        report.error('bad-value', (field ?? window).place, `The window has no valid ${name}. ${advice}`);
      return text;
    };
    return { cron: read('cron'), minutes: minutesIn(read('duration')), timeZone: read('timeZone', 'UTC') };
  });
}
