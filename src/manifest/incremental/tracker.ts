import { hash } from 'node:crypto';
import { crc32 } from 'node:zlib';
import { LIMITS } from '../limits.ts';
import { Budget } from '../source/budget.ts';

/** Something that one file can ask of others, such as an id or a name. Two that collide only cost a needless read. */
export type Key = number;

/** How a file bears on others, and they on it. */
export interface Links {
  /** Keys, after a digest of what they stand for. */
  readonly gives: readonly (readonly [digest: string, keys: readonly Key[]])[];
  /** It depends on what these stand for, or on there being none. */
  readonly uses: readonly Key[];
  /** It depends on anything in the files that give these. */
  readonly reads: readonly Key[];
  /** Its resources are checked together with those of the files that also have one of these. */
  readonly relations: readonly Key[];
}

export const shortDigestOf = (text: string): string => hash('sha256', text, 'base64').slice(0, 12);

/** Thirty bits, which an array holds unboxed. */
const keyOf = (text: string): Key => crc32(text) >>> 2;

class Notes {
  readonly gives = new Map<string, Key[]>();
  readonly uses: Key[] = [];
  readonly reads: Key[] = [];
  readonly relations: Key[] = [];
  isAlwaysRead = false;
}

const distinct = (keys: readonly Key[]) => [...new Set(keys)];

/**
 * Notes what each file asks of others during a load, so that the next load can tell which files an edit reaches.
 * Whatever lets one manifest see another must tell it.
 */
export class Tracker {
  /** What may stand for one thing only in all the files, and that thing. */
  readonly claims = new Map<string, string>();
  /** Something was done that no links describe. */
  isIncomplete = false;
  readonly #notes = new Map<string | undefined, Notes>();
  readonly #costs: { readonly used: number }[] = [];
  #current = new Notes();

  /** What follows is done for this file. */
  for(file: string | undefined): this {
    this.isIncomplete ||= file === undefined;
    this.#current = this.#notes.get(file) ?? new Notes();
    this.#notes.set(file, this.#current);
    return this;
  }

  gives(key: string, standsFor = ''): void {
    const { gives } = this.#current;
    if (!gives.get(standsFor)?.push(keyOf(key))) gives.set(standsFor, [keyOf(key)]);
  }

  uses(key: string): void {
    this.#current.uses.push(keyOf(key));
  }

  reads(key: string): void {
    this.#current.reads.push(keyOf(key));
  }

  /** The files that share a key are only ever read together. */
  shares(key: string): void {
    this.gives(key);
    this.reads(key);
  }

  relatesTo(key: string): void {
    this.#current.relations.push(keyOf(key));
  }

  /** It yields something that is not kept. */
  alwaysRead(): void {
    this.#current.isAlwaysRead = true;
  }

  /** `used` tells how much of some limit, from 0 to 1. */
  count(...costs: { readonly used: number }[]): void {
    this.#costs.push(...costs);
  }

  /** Of the limit that is nearest. */
  get shareOfLimits(): number {
    return Math.max(0, ...this.#costs.map(({ used }) => used));
  }

  linksOf(file: string): Links & { readonly isAlwaysRead: boolean } {
    const { gives, uses, reads, relations, isAlwaysRead } = this.#notes.get(file) ?? new Notes();
    return {
      gives: Array.from(gives, ([standsFor, keys]) => [shortDigestOf(standsFor), distinct(keys)]),
      uses: distinct(uses),
      reads: distinct(reads),
      relations: distinct(relations),
      isAlwaysRead,
    };
  }
}

export function watchedBudget(tracker: Tracker | undefined, values: number = LIMITS.values): Budget {
  const budget = new Budget({ values });
  tracker?.count(budget);
  return budget;
}
