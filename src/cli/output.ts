import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import { styleText } from 'node:util';
import { withoutFrame, type Diagnostic } from '../core/diagnostic.ts';
import { formatDiagnostic, type Paint } from '../report/terminal.ts';
import { withAnnotations } from './annotations.ts';

/** What a command found. It is printed in one place, as text or as JSON. */
export interface Result {
  readonly exitCode: number;
  readonly diagnostics: readonly Diagnostic[];
  /** The folder that the diagnostics name their files from. */
  readonly folder?: string;
  /** The diagnostics are what the user asked for, so they go to standard output. */
  readonly isReport?: boolean;
  /** Workflow commands for GitHub Actions. */
  readonly annotations?: readonly string[];
  readonly json?: object;
  readonly text?: (paint: Paint) => string;
}

export function paintFor(stream: NodeJS.WriteStream): Paint {
  const usesColour = stream.isTTY && stream.hasColors();
  return (colour, text) => (usesColour ? styleText(colour, text, { validateStream: false }) : text);
}

export function progress(line: string): void {
  process.stderr.write(`${line}\n`);
}

export function print(result: Result, asJson: boolean): void {
  const printIt = () => printResult(result, asJson);
  if (result.annotations)
    withAnnotations(result.annotations, asJson ? process.stderr : process.stdout, printIt);
  else printIt();
}

function printResult(result: Result, asJson: boolean): void {
  const { exitCode, diagnostics, folder = '.', isReport, json, text } = result;
  process.exitCode = exitCode;
  if (asJson) {
    const plain = diagnostics.map(withoutFrame);
    process.stdout.write(`${JSON.stringify({ ...json, diagnostics: plain }, undefined, 2)}\n`);
    return;
  }
  const stream = isReport ? process.stdout : process.stderr;
  for (const diagnostic of diagnostics) {
    const file = asSeenFromHere(folder, diagnostic.file);
    stream.write(`${formatDiagnostic({ ...diagnostic, file }, paintFor(stream))}\n`);
  }
  if (text) process.stdout.write(`${text(paintFor(process.stdout))}\n`);
}

/** So that a terminal or an editor can open it. */
function asSeenFromHere(folder: string, file: string): string {
  const path = join(folder, file);
  if (file === '' || !existsSync(path)) return file;
  return relative('.', path).startsWith('..') ? path : relative('.', path) || '.';
}

/** The arguments do not fit what is on disk. */
export class UsageError extends Error {}

/** A failure that belongs to no file. */
export function failure(code: string, messages: readonly string[]): Result {
  const diagnostics = messages.map((message): Diagnostic => ({
    severity: 'error',
    code,
    message,
    file: '',
    line: 1,
    column: 1,
    path: '',
  }));
  return { exitCode: 1, diagnostics };
}
