import { idKey } from '../../core/id.ts';
import { own } from '../../core/json/value.ts';
import { digestOf } from '../../planning/digest.ts';
import type { Correction } from '../../report/notices/model.ts';
import { whatChanged } from '../../report/notices/words.ts';
import type { Ports } from '../context.ts';
import type { Shown } from '../record/state.ts';
import type { Entry } from '../status/summary.ts';
import { LONGEST_GATHERING, SWEEP_ENDS_AFTER } from './incidents.ts';
import type { Incident } from './rows.ts';

const MOST_FIELDS = 20;

type Undone = Omit<Correction, 'what'> & { readonly fields: readonly Shown[] };

/** Called before the record says that all is well again. The key follows from the write, so a repeat adds nothing. */
export async function noteCorrection(
  { channels, state, now }: Ports,
  { fields, ...rest }: Undone,
  sentAt: number,
) {
  if (channels.length === 0) return;
  const key = digestOf([rest.id, sentAt]);
  await state.corrections.put({
    key,
    value: { ...rest, what: fields.slice(0, MOST_FIELDS).map(whatChanged), at: now() },
    etag: undefined,
  });
}

const isBeingCorrected = ({ outlook, row }: Entry) => outlook === 'working' && row?.value.drift !== undefined;

/**
 * The corrections that are to be told now, or else when to look again. `spent` are the rows to remove after that.
 * One that ends drift which was told is left to the message that clears it.
 */
export async function readCorrections(
  { state, now }: Ports,
  entries: readonly Entry[],
  cleared: readonly Incident[],
) {
  const rows = await state.corrections.list();
  const isCleared = ({ id }: Correction) =>
    cleared.some(({ topic, members }) => topic === 'drift' && own(members, idKey(id)));
  const untold = rows.map(({ value }) => value).filter((each) => !isCleared(each));
  const times = untold.map(({ at }) => at).sort((a, b) => a - b);
  const [first = Infinity, last = Infinity] = [times[0], times.at(-1)];
  const whenQuiet = entries.some(isBeingCorrected) ? Infinity : last + SWEEP_ENDS_AFTER;
  const dueAt = Math.min(whenQuiet, first + LONGEST_GATHERING);
  return dueAt <= now()
    ? { due: untold, spent: rows, dueAt: Infinity }
    : { due: [], spent: rows.filter(({ value }) => isCleared(value)), dueAt };
}
