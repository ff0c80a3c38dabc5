import { asObject } from '../../core/json/value.ts';
import type { ResourceType } from '../../core/resource-type.ts';
import type { DesiredState } from '../../manifest/index.ts';
import { inert, type Paint } from '../../report/terminal.ts';
import type { HowTo, Recipe } from '../../sandbox/git-host/types.ts';
import { packagePath } from '../local-host.ts';
import type { Stage } from './stage.ts';

const quoted = (word: string) => (/^[\w./:=@+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

function curl({ method, url, headers = {}, body }: Recipe): string {
  const words = [
    ...(method === 'POST' && body ? [] : ['-X', method]),
    ...Object.entries(headers).flatMap((pair) => ['-H', pair.join(': ')]),
    ...(body ? ['-d', body] : []),
  ];
  return `curl -fsS -o /dev/null ${[...words, url].map(quoted).join(' ')}`;
}

/** Commands to paste into a second terminal, each ready to run. */
export function guide(
  { azure, host: { howTo }, checkout, path, environment }: Stage,
  desired: DesiredState,
  paint: Paint,
): string {
  // In another folder, `npx trueup` would fetch whatever a registry has under that name.
  const trueup = `node ${quoted(packagePath('dist/cli/trueup.js'))}`;
  const git = `git -C ${quoted(checkout)}`;
  const folder = quoted(path === '.' ? checkout : `${checkout}/${path}`);
  const sections: (readonly [string, ...string[]])[] = [
    [
      'In a second terminal:',
      `export ${Object.entries(environment)
        .map((pair) => quoted(pair.join('=')))
        .join(' ')}`,
    ],
    [
      `Push a change. Edit a file in ${folder}, then:`,
      `${trueup} plan ${folder}`,
      `${git} add -A && ${git} commit -m "Change something" && ${git} push`,
    ],
    ...(howTo.note ? [[howTo.note] as const] : []),
    [
      'Or open a pull request, and see its comment here. Edit a file, then:',
      `${git} switch -c idea && ${git} add -A && ${git} commit -m "Propose something" && ${git} push -u origin idea`,
    ],
    [
      'Approve what the comment says is held, with its fingerprint, and merge:',
      curl(howTo.comment(1, '/trueup approve FINGERPRINT')),
      `${curl(howTo.merge(1))} && ${git} switch main && ${git} pull`,
    ],
    ...driftSection(azure.url, desired, howTo),
    ['Resync, and see how things stand and what was done:', `${trueup} resync --wait`, `${trueup} history`],
    ['See every request that Azure got:', `curl -s ${azure.url}/_emulator/requests`],
  ];
  const lines = sections.map(([heading, ...commands]) =>
    [paint('bold', inert(heading)), ...commands.map((command) => `  ${inert(command)}`)].join('\n'),
  );
  const page = `${environment.TRUEUP_URL}/api/report/?code=${environment.TRUEUP_FUNCTION_KEY}`;
  return [
    '',
    `${paint('bold', 'The status page:')} ${page}`,
    ...lines,
    'Ctrl-C stops everything and removes the files.',
    '',
  ]
    .join('\n\n')
    .slice(1, -1);
}

const FATE_OF_DRIFT = { correct: 'corrected', report: 'reported', propose: 'offered in a pull request' };

const isDisposable = (type: ResourceType) => !type.delete.holdsData && !type.setting;

function driftSection(url: string, { catalog, resources }: DesiredState, howTo: HowTo) {
  const tagged = resources.find(({ body }) => Object.keys(asObject(body.tags)).length > 0);
  const target = tagged ?? resources.findLast((resource) => isDisposable(catalog.typeOf(resource)));
  if (!target) return [];
  const address = quoted(`${url}${encodeURI(target.id)}?api-version=${target.apiVersion}`);
  const request = tagged ? `-X PATCH -d '{"tags":{}}'` : '-X DELETE';
  return [
    [
      `Cause drift behind trueup's back, and watch it be ${FATE_OF_DRIFT[target.lifecycle.drift]}:`,
      `curl -fsS -o /dev/null ${request} ${address}`,
    ] as const,
    ...(target.lifecycle.drift === 'propose'
      ? [
          [
            "Keep the change by merging. Put that pull request's number in place of 1:",
            curl(howTo.merge(1)),
          ] as const,
        ]
      : []),
  ];
}
