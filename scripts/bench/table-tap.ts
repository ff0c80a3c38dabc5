import { once } from 'node:events';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Bench } from './figure.ts';

/** Puts a counter of writes in front of Table Storage. */
export async function tapTable({ defer }: Bench, connectionString: string) {
  const [, origin = ''] = /TableEndpoint=(http:\/\/[^/]+)/.exec(connectionString) ?? [];
  let writes = 0;
  const server = createServer((incoming, outgoing) => {
    const { method, headers, url = '' } = incoming;
    if (method !== 'GET') writes++;
    const forwarded = request(origin + url, { method, headers }, (answer) =>
      answer.pipe(outgoing.writeHead(answer.statusCode ?? 502, answer.headers)),
    );
    incoming.pipe(forwarded.on('error', () => outgoing.destroy()));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  defer(() => server.close().closeAllConnections());
  const tapped = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
  return { connectionString: connectionString.replace(`${origin}/`, tapped), writes: () => writes };
}
