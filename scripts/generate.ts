import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { PROFILES } from '../src/catalog/registry.ts';
import { readExamples } from './generator/examples.ts';
import { generate } from './generator/index.ts';
import { refresh, staleFiles } from './generator/output.ts';

const REPOSITORY = join(import.meta.dirname, '..');

const { check, root } = parseArgs({
  options: {
    check: { type: 'boolean', default: false },
    /** Where the generated files are. */
    root: { type: 'string', default: REPOSITORY },
  },
}).values;

const output = generate(PROFILES, readExamples(join(REPOSITORY, 'examples/everything')));
const stale = staleFiles(root, output);

if (stale.length === 0) {
  console.log(`All ${output.files.size} generated files are up to date.`);
} else if (check) {
  console.error(['Out of date. Run "npm run generate" and commit:', ...stale].join('\n  '));
  process.exitCode = 1;
} else {
  refresh(root, output, stale);
  console.log(['Updated:', ...stale].join('\n  '));
}
