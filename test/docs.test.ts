import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { marked } from 'marked';
import { describe, expect, it } from 'vitest';
import { SETTING_NAMES } from '../src/app/settings.ts';
import { loadDesiredState } from '../src/manifest/index.ts';
import { runCli } from './support/cli.ts';
import { treeOf } from './support/tree.ts';

const ROOT = join(import.meta.dirname, '..');
const read = (file) => readFileSync(join(ROOT, file), 'utf8');
const filesUnder = (folder, ending) =>
  readdirSync(join(ROOT, folder), { recursive: true })
    .filter((file) => file.endsWith(ending))
    .map((file) => join(folder, file));
const pages = ['README.md', ...filesUnder('docs', '.md')];
const manual = pages.map(read).join('\n');
const source = [...filesUnder('src', '.ts'), ...filesUnder('functions', '.ts')]
  .filter((file) => !/generated|src.sandbox/.test(file))
  .map(read)
  .join('\n');
const allOf = (text, pattern) => [
  ...new Set(Array.from(text.matchAll(pattern), (match) => match.slice(1).find(Boolean))),
];

function tokensIn(page, ...types) {
  const found = [];
  marked.walkTokens(
    marked.lexer(read(page)),
    (token) => void (types.includes(token.type) && found.push(token)),
  );
  return found;
}

describe('the manual names every', () => {
  it('setting', () => {
    const names = [...SETTING_NAMES, ...allOf(source, /\b(TRUEUP_[A-Z_]+)/g)];
    expect(names.filter((name) => !manual.includes(name))).toEqual([]);
  });

  it('route', () => {
    const routes = allOf(source, /app\.http\('(\w+)'/g);
    expect(routes).toContain('resync');
    expect(
      routes.filter((route) => !read('docs/settings.md').includes(`/api/${route.replace(/[A-Z].*/, '')}`)),
    ).toEqual([]);
  });

  it('command and flag', async () => {
    const commands = allOf((await runCli(['--help'])).stdout, /^ {2}([a-z]+) /gm).filter(
      (name) => name !== 'help',
    );
    const helps = await Promise.all(commands.map((name) => runCli(['help', name])));
    const flags = allOf(helps.map(({ stdout }) => stdout).join(''), /^ {2}(--[a-z-]+)/gm);
    expect([commands, flags]).toEqual([
      expect.arrayContaining(['plan']),
      expect.arrayContaining(['--check']),
    ]);
    expect(commands.filter((name) => !new RegExp(`[\` ]${name}\\b`).test(read('docs/cli.md')))).toEqual([]);
    expect(flags.filter((flag) => !manual.includes(flag))).toEqual([]);
  });

  it('diagnostic code', () => {
    const codes = allOf(
      source,
      /\bcode: '([a-z-]+)'|\b(?:report\.error|report\.warn|failure)\(\s*'([a-z]+(?:-[a-z]+)*)',/g,
    );
    expect(codes).toEqual(expect.arrayContaining(['unknown-field', 'missing-target', 'bad-setting']));
    expect(codes.filter((code) => !manual.includes(`\`${code}\``))).toEqual([]);
  });
});

describe.each(pages)('%s', (page) => {
  it('links only to files and headings that exist', () => {
    const slug = (text) =>
      text
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-');
    const broken = tokensIn(page, 'link', 'image')
      .map(({ href }) => href)
      .filter((href) => {
        const [path, heading] = href.split('#');
        const target = path === '' ? page : join(dirname(page), path);
        if (/^\w+:/.test(href)) return false;
        return (
          !existsSync(join(ROOT, target)) ||
          (heading && !tokensIn(target, 'heading').some(({ text }) => slug(text) === heading))
        );
      });
    expect(broken).toEqual([]);
  });
});

describe('manifests in the manual', () => {
  /** A snippet may refer to what the reader is left to imagine. */
  const FROM_ELSEWHERE = ['unresolved-reference', 'unset-variable'];
  const DEFAULTS = 'defaults: { resourceGroup: docs, location: uksouth }';

  const snippets = pages
    .filter((page) => !page.includes('kinds/'))
    .flatMap((page) =>
      tokensIn(page, 'code')
        .filter(({ lang }) => lang?.startsWith('yaml'))
        .map(({ text }, n) => [page, n + 1, text]),
    );
  const manifests = snippets.filter(([, , text]) => /^apiVersion:/m.test(text));
  const settings = snippets.filter(
    ([, , text]) => /^(defaults|policy|variables):/m.test(text) && !/^apiVersion:/m.test(text),
  );

  async function errorsIn(files) {
    const { diagnostics } = await loadDesiredState(treeOf(files), { path: 'infra' });
    return diagnostics
      .filter(({ severity, code }) => severity === 'error' && !FROM_ELSEWHERE.includes(code))
      .map(({ message }) => message);
  }

  it.each(manifests)('%s, snippet %i, is valid', async (_page, _n, text) => {
    expect(await errorsIn({ 'infra/trueup.yaml': DEFAULTS, 'infra/snippet.yaml': text })).toEqual([]);
  });

  it.each(settings)('%s, snippet %i, is a valid trueup.yaml', async (_page, _n, text) => {
    expect(await errorsIn({ 'infra/trueup.yaml': text, 'base/trueup.yaml': '' })).toEqual([]);
  });
});

it('the README shows a comment as the product made it', () => {
  const words = (markdown) =>
    marked
      .parse(markdown)
      .replace(/<[^>]+>/g, ' ')
      .replace(/\s+/g, ' ')
      .trim();
  const [, shown] = /<!-- comment -->([^]*)<!-- \/comment -->/.exec(read('README.md'));
  expect(words(shown)).toBe(words(read('test/report/expected/readme.md')));
});
