import { labelOf } from '../core/id.ts';
import { inert, type Colour, type Paint } from './terminal.ts';

interface ResourceStatus {
  readonly id: string;
  readonly kind: string;
  readonly phase: string;
  readonly reason: string | null;
  readonly fingerprint: string | null;
}

const COLOURS = new Map<string, Colour>([
  ['success', 'green'],
  ['synced', 'green'],
  ['pending', 'dim'],
  ['applying', 'cyan'],
  ['orphaned', 'dim'],
  ['held', 'yellow'],
  ['drifted', 'yellow'],
]);

const painted = (word: string, width: number, paint: Paint) =>
  paint(COLOURS.get(word) ?? 'red', inert(word).padEnd(width));

export function formatPhase(resource: ResourceStatus, paint: Paint): string {
  const { phase, reason, fingerprint } = resource;
  const why = [reason, fingerprint && `To go ahead: trueup approve ${fingerprint}`].filter(Boolean).join(' ');
  return `${painted(phase, 9, paint)} ${inert(labelOf(resource))}${why && `  ${paint('dim', inert(why))}`}`;
}

export function formatState(
  { commit, state }: { readonly commit: string | null; readonly state: string },
  paint: Paint,
): string {
  return `${commit === null ? 'No commit seen yet' : `Commit ${inert(commit).slice(0, 7)}`}: ${painted(state, 0, paint)}`;
}
