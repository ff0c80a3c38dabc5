import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { GitFailure } from './git.ts';
import type { Call as AnyCall, Reply, Route } from './http.ts';
import type { RefUpdate, Repository } from './repository.ts';

interface Caller {
  readonly login: string;
}
type Call = AnyCall<Caller>;
type Service = 'upload-pack' | 'receive-pack';

/** Git's smart HTTP protocol. The real git speaks it; these routes carry the bytes. */
export function smartHttpRoutes(
  repository: Repository,
  onPush: (updates: RefUpdate[], pusher: string) => Promise<void>,
): Route<Caller>[] {
  async function run(service: Service, call: Call, ...flags: string[]): Promise<Buffer> {
    const input =
      call.headers['content-encoding'] === 'gzip' ? await promisify(gunzip)(call.body) : call.body;
    const env = { GIT_PROTOCOL: protocolOf(call) };
    try {
      return await repository.git([service, '--stateless-rpc', ...flags, repository.directory], {
        input,
        env,
      });
    } catch (error) {
      if (error instanceof GitFailure && error.output.length > 0) return error.output;
      throw error;
    }
  }

  async function advertise(call: Call): Promise<Reply> {
    const service = call.url.searchParams.get('service')?.replace(/^git-/, '');
    if (service !== 'upload-pack' && service !== 'receive-pack') {
      return { status: 403, body: 'Only the smart protocol is served.\n' };
    }
    const refs = await run(service, call, '--advertise-refs');
    const preamble = Buffer.from(`${packetLine(`# service=git-${service}\n`)}0000`);
    return reply(`${service}-advertisement`, Buffer.concat([preamble, refs]));
  }

  async function fetch(call: Call): Promise<Reply> {
    return reply('upload-pack-result', await run('upload-pack', call));
  }

  async function push(call: Call): Promise<Reply> {
    const { result, updates } = await repository.update(() => run('receive-pack', call));
    await onPush(updates, call.caller.login);
    return reply('receive-pack-result', result);
  }

  return [
    {
      method: 'GET',
      path: /^\/info\/refs$/,
      search: '?service=git-receive-pack',
      writes: 'contents',
      handle: advertise,
    },
    { method: 'GET', path: /^\/info\/refs$/, handle: advertise },
    { method: 'POST', path: /^\/git-upload-pack$/, handle: fetch },
    { method: 'POST', path: /^\/git-receive-pack$/, writes: 'contents', handle: push },
  ];
}

function protocolOf({ headers }: Call): string | undefined {
  return headers['git-protocol']?.toString();
}

function packetLine(text: string): string {
  return (text.length + 4).toString(16).padStart(4, '0') + text;
}

function reply(type: string, body: Buffer): Reply {
  return {
    status: 200,
    headers: { 'content-type': `application/x-git-${type}`, 'cache-control': 'no-cache' },
    body,
  };
}
