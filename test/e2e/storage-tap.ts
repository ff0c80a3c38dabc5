import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { borrowStorage } from '../support/storage.ts';

const decoders = {
  Table: String,
  Blob: (body) => String(gunzipSync(body)),
  Queue: (body) => atob(/<MessageText>(.*)<\/MessageText>/.exec(String(body))?.[1] ?? ''),
};

/** Azurite behind a recorder. Rows are replaced and messages deleted, so a look at the end would miss most. */
export async function startTappedStorage() {
  const azurite = await borrowStorage();
  const written = { Table: [], Blob: [], Queue: [] };
  const servers = [];
  let { connectionString } = azurite;

  for (const [, service, origin] of connectionString.matchAll(/(\w+)Endpoint=(http:\/\/[^/]+)/g)) {
    const server = createServer(async (incoming, outgoing) => {
      const body = await buffer(incoming).catch(() => undefined);
      if (!body) return;
      if (body.length > 0) written[service].push(decoders[service](body));
      request(origin + incoming.url, { method: incoming.method, headers: incoming.headers }, (answer) =>
        answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers)),
      )
        .on('error', () => outgoing.destroy())
        .end(body);
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    servers.push(server);
    connectionString = connectionString.replace(`${origin}/`, `http://127.0.0.1:${server.address().port}/`);
  }

  async function close() {
    for (const server of servers) server.close().closeAllConnections();
    await azurite.close();
  }
  return { connectionString, written, close };
}
