import js from '@eslint/js';
import { createTypeScriptImportResolver } from 'eslint-import-resolver-typescript';
import { importX } from 'eslint-plugin-import-x';
import { defineConfig } from 'eslint/config';
import typescript from 'typescript-eslint';

const adapter = ['core', 'catalog', 'reconcile/ports'];
const engine = ['core', 'catalog', 'manifest', 'report', 'planning', 'reconcile'];
const belowApp = [...engine, 'azure', 'state', 'git', 'forge', 'chat'];

/** What each folder of src/ may import besides itself. docs/architecture.md gives the reasons. */
const layers = {
  core: [],
  catalog: ['core'],
  manifest: ['core', 'catalog'],
  report: ['core'],
  planning: ['core', 'catalog', 'manifest', 'reconcile/ports'],
  reconcile: ['core', 'catalog', 'manifest', 'report', 'planning'],
  import: ['core', 'catalog', 'manifest', 'reconcile/ports'],
  azure: adapter,
  state: adapter,
  git: adapter,
  forge: [...adapter, 'git'],
  chat: [...adapter, 'forge/text.ts'],
  app: belowApp,
  cli: [...belowApp, 'app', 'import', 'sandbox'],
  sandbox: [],
};

const zones = [
  ...Object.entries(layers).map(([layer, allowed]) => ({
    target: `./src/${layer}`,
    from: './src',
    except: [layer, ...allowed].map((folder) => `./${folder}`),
  })),
  { target: './functions', from: './src', except: ['./app'] },
  { target: './src', from: ['./functions', './scripts', './test'] },
];

const forbidImports = (regex, message) => ['error', { patterns: [{ regex, message }] }];

export default defineConfig(
  { ignores: ['dist', '.tools'] },
  js.configs.recommended,
  typescript.configs.recommended,
  { rules: { '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }] } },
  {
    files: ['{src,functions,scripts}/**/*.ts'],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { project: 'tsconfig.json', tsconfigRootDir: import.meta.dirname } },
    plugins: { 'import-x': importX },
    settings: {
      'import-x/extensions': ['.ts'],
      'import-x/parsers': { '@typescript-eslint/parser': ['.ts'] },
      'import-x/resolver-next': [createTypeScriptImportResolver()],
    },
    rules: {
      'import-x/no-cycle': ['error', { ignoreExternal: true }],
      'import-x/no-restricted-paths': ['error', { basePath: import.meta.dirname, zones }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/switch-exhaustiveness-check': [
        'error',
        { considerDefaultExhaustiveForUnions: true },
      ],
    },
  },
  {
    files: ['src/{planning,reconcile}/**'],
    ignores: ['src/reconcile/record/transition.ts', 'src/reconcile/store/upgrade.ts'],
    rules: {
      'no-restricted-syntax': [
        'error',
        {
          selector: "ObjectExpression > Property[key.name='is']",
          message: 'Only `transition` builds a state.',
        },
      ],
    },
  },
  {
    files: ['src/core/**'],
    rules: {
      'no-restricted-imports': forbidImports('^[^.]', 'The core is pure: no packages, no I/O.'),
      'no-restricted-globals': ['error', 'process', 'fetch', 'setTimeout', 'console'],
      'no-restricted-properties': [
        'error',
        { object: 'Date', property: 'now' },
        { object: 'Math', property: 'random' },
      ],
    },
  },
  {
    files: ['src/{catalog,manifest,planning,reconcile,report,import}/**'],
    rules: { 'no-restricted-imports': forbidImports('^(@azure|@octokit)/', 'SDKs belong in an adapter.') },
  },
);
