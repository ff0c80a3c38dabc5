import type { Check } from '../../app/doctor-check.ts';
import { runChecks } from '../../app/doctor.ts';
import { plural } from '../../report/describe.ts';
import { inert, type Colour, type Paint } from '../../report/terminal.ts';
import type { Result } from '../output.ts';

const COLOURS: Readonly<Record<Check['outcome'], Colour>> = { ok: 'green', warning: 'yellow', failed: 'red' };

export async function doctor(): Promise<Result> {
  const checks = await runChecks(process.env);
  const failures = checks.filter(({ outcome }) => outcome === 'failed').length;
  const summary = failures > 0 ? `${plural(failures, 'check')} failed.` : 'No check failed.';
  return {
    exitCode: failures > 0 ? 1 : 0,
    diagnostics: [],
    json: { checks },
    text: (paint) => [...checks.map((check) => formatCheck(check, paint)), paint('bold', summary)].join('\n'),
  };
}

const formatCheck = ({ subject, outcome, message }: Check, paint: Paint) =>
  `${paint(COLOURS[outcome], outcome.padEnd(8))} ${subject.padEnd(14)} ${inert(message)}`;
