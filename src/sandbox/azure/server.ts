import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Azure, createAzure } from './azure.ts';
import { createControl } from './control.ts';
import { type AzureReply, type AzureRequest, badRequest, Refusal } from './http.ts';
import { serveLogin } from './login.ts';
import type { AzureOptions } from './options.ts';

export interface ServerOptions extends AzureOptions {
  port?: number;
  latencyMs?: number;
  /** PEM. Clients that insist on HTTPS need it. */
  tls?: { key: string | Buffer; cert: string | Buffer };
}

export interface RunningAzure extends Azure {
  url: string;
  vaultUrl: string;
  close: () => Promise<void>;
}

function parseBody(source: string): unknown {
  try {
    return source === '' ? undefined : JSON.parse(source);
  } catch {
    throw badRequest('InvalidRequestContent', 'The request content is not valid JSON.');
  }
}

function send(response: ServerResponse, { status, headers, body }: AzureReply): void {
  const type = body === undefined ? {} : { 'content-type': 'application/json; charset=utf-8' };
  const content = body === undefined ? '' : JSON.stringify(body);
  response.writeHead(status, { ...headers, ...type, 'content-length': Buffer.byteLength(content) });
  response.end(content);
}

/** The emulator over HTTP, on 127.0.0.1 only. It asks for no token. */
export async function startAzure({ port = 0, tls, ...options }: ServerOptions = {}): Promise<RunningAzure> {
  const azure = createAzure(options);
  const link = { latencyMs: options.latencyMs ?? 0 };
  const control = createControl(azure, link);
  const server = tls ? createTlsServer(tls) : createServer();
  await once(server.listen(port, '127.0.0.1'), 'listening');
  const url = `${tls ? 'https' : 'http'}://127.0.0.1:${(server.address() as AddressInfo).port}`;

  async function answer(incoming: IncomingMessage): Promise<AzureReply> {
    const { method = 'GET', url: target = '/' } = incoming;
    const source = await text(incoming);
    const login = serveLogin(method, new URL(url + target), azure.settings.now());
    if (login) return login;

    const headers = Object.fromEntries(
      Object.entries(incoming.headersDistinct).map(([name, values]) => [name, values?.join(', ')]),
    );
    const request: AzureRequest = { method, url: url + target, headers, body: parseBody(source) };
    if (target.startsWith('/_emulator/')) return control(request);
    if (link.latencyMs > 0) await sleep(link.latencyMs);
    return azure.handle(request);
  }

  server.on('request', (incoming: IncomingMessage, response: ServerResponse) => {
    void answer(incoming)
      .catch((error: unknown) =>
        (error instanceof Refusal ? error : new Refusal(500, 'EmulatorError', String(error))).toReply(),
      )
      .then((reply) => send(response, reply));
  });

  async function close(): Promise<void> {
    const closed = new Promise((resolve) => server.close(resolve));
    server.closeAllConnections();
    await closed;
  }

  return { ...azure, url, vaultUrl: url, close };
}
