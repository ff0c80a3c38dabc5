import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseAllDocuments } from 'yaml';

/** The first manifest of each kind in a folder, as its author wrote it. */
export function readExamples(folder: string): Map<string, string> {
  const examples = new Map<string, string>();
  for (const file of readdirSync(folder)
    .filter((name) => name.endsWith('.yaml'))
    .sort()) {
    const text = readFileSync(join(folder, file), 'utf8').replaceAll('\r\n', '\n');
    for (const document of parseAllDocuments(text)) {
      const kind = document.get('kind');
      if (typeof kind !== 'string' || examples.has(kind) || !document.contents) continue;
      const [start, end] = document.contents.range;
      examples.set(kind, text.slice(start, end).trim());
    }
  }
  return examples;
}
