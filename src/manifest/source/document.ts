import type { Fault } from '../diagnostics/report.ts';
import type { Node } from './node.ts';

/** One document of a file: its value, or the first reason why it has none. */
export type Document = { readonly text: string; readonly offset: number } & (
  { readonly root: Node } | { readonly fault: Fault }
);
