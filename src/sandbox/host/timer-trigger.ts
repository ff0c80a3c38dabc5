import { Cron } from 'croner';
import { expandSettings, type Settings } from './config.ts';
import type { HostedFunction, Listener } from './function.ts';
import { messageOf } from './log.ts';

/** Checks the schedule now, and returns the way to start the timer. */
export function prepareTimer(target: HostedFunction, settings: Settings): () => Listener {
  const cron = parseSchedule(target.name, expandSettings(target.trigger.schedule ?? '', settings));
  let running: Promise<unknown> | undefined;

  function fire(isPastDue: boolean): void {
    if (running) return;
    const now = new Date();
    const timer = {
      IsPastDue: isPastDue,
      Schedule: { AdjustForDST: true },
      ScheduleStatus: { Last: now, Next: cron.nextRun(), LastUpdated: now },
    };
    running = target.invoke({ json: JSON.stringify(timer) }).finally(() => (running = undefined));
  }

  return () => {
    cron.schedule(() => fire(false));
    // This host keeps no record of the last run, so at start every timer is overdue.
    fire(true);
    return {
      async close() {
        cron.stop();
        await running;
      },
    };
  };
}

function parseSchedule(functionName: string, schedule: string): Cron {
  try {
    // Azure's dialect: in UTC, with steps such as `0/5`, and both the day and the weekday must match.
    return new Cron(schedule, { mode: '6-part', utcOffset: 0, sloppyRanges: true, domAndDow: true });
  } catch (error) {
    const problem = `"${schedule}" is not a schedule of six fields, seconds first`;
    throw new Error(`${functionName}: ${problem} (${messageOf(error)})`, { cause: error });
  }
}
