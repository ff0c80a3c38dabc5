import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

export interface Output {
  /** Text by path from the root of the repository. */
  readonly files: ReadonlyMap<string, string>;
  /** Folders that hold nothing else, so any other file in them is left over. */
  readonly folders: readonly string[];
}

/** The files that are missing, differ or are left over. */
export function staleFiles(root: string, { files, folders }: Output): string[] {
  const present = folders
    .filter((folder) => existsSync(join(root, folder)))
    .flatMap((folder) => readdirSync(join(root, folder)).map((file) => `${folder}/${file}`));
  return [...new Set([...files.keys(), ...present])]
    .filter((path) => textOf(join(root, path)) !== files.get(path))
    .sort();
}

export function refresh(root: string, { files }: Output, paths: readonly string[]): void {
  for (const path of paths) {
    const [file, text] = [join(root, path), files.get(path)];
    mkdirSync(dirname(file), { recursive: true });
    if (text === undefined) rmSync(file);
    else writeFileSync(file, text);
  }
}

/** A checkout on Windows may have turned the line ends. */
const textOf = (file: string) =>
  existsSync(file) ? readFileSync(file, 'utf8').replaceAll('\r\n', '\n') : undefined;
