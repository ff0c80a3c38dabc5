import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { resolve } from 'node:path';
import { apiError } from './http.ts';
import { pushEvent } from './push-event.ts';
import { fullName, openRepository, readDirectory } from './repository.ts';
import type { CommitOptions, Files, RefUpdate } from './repository.ts';
import { apiPath, route, type Routes } from './router.ts';
import { smartHttpRoutes } from './smart-http.ts';
import { createStatuses, type Status } from './statuses.ts';
import { deliver, type Webhook, type WebhookDelivery } from './webhooks.ts';

export type { CommitOptions, Files, Status, Webhook, WebhookDelivery };

export interface GitHubOptions {
  /** The bare repository is made under it, or found there from an earlier run. */
  readonly directory: string;
  /** If given, every request must carry it. */
  readonly token?: string;
  readonly port?: number;
}

export interface LoggedRequest {
  readonly method: string;
  /** With its query. */
  readonly path: string;
  readonly status: number;
}

export interface GitHub {
  readonly repoUrl: string;
  readonly apiUrl: string;
  /** The bare repository. A change made there directly sends no webhook. */
  readonly gitDirectory: string;
  readonly requests: readonly LoggedRequest[];
  readonly deliveries: readonly WebhookDelivery[];
  setWebhook(webhook: Webhook | undefined): void;
  /** Resolves to the new commit once its webhook has been answered, or has failed. */
  commit(files: Files, options?: CommitOptions): Promise<string>;
  /** Commits a tree that holds exactly what the directory does. */
  commitDirectory(directory: string, options?: CommitOptions): Promise<string>;
  /** Oldest first. */
  statuses(sha: string): Status[];
  /** Returns the way to stop listening. */
  onStatus(listener: (status: Status) => void): () => void;
  /** While down, it answers every request with 503. */
  setDown(down: boolean): void;
  close(): Promise<void>;
}

/** Starts a stand-in for GitHub, with the one repository sandbox/infra, on 127.0.0.1. */
export async function startGitHub({ directory, token, port = 0 }: GitHubOptions): Promise<GitHub> {
  const repository = await openRepository(resolve(directory, `${fullName}.git`));
  const server = createServer().listen(port, '127.0.0.1');
  await once(server, 'listening');
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const repoUrl = `${origin}/${fullName}.git`;

  const requests: LoggedRequest[] = [];
  const deliveries: WebhookDelivery[] = [];
  const unfinished = new Set<Promise<unknown>>();
  let webhook: Webhook | undefined;
  let isDown = false;

  /** For work that no caller awaits, so that `close` can. */
  function inBackground(work: Promise<unknown>): void {
    const settled: Promise<unknown> = Promise.allSettled([work]).then(() => unfinished.delete(settled));
    unfinished.add(settled);
  }

  async function announce(updates: readonly RefUpdate[]): Promise<void> {
    for (const update of updates) {
      if (webhook)
        deliveries.push(await deliver(webhook, 'push', await pushEvent(repository, repoUrl, update)));
    }
  }

  async function commit(files: Files, options: CommitOptions = {}): Promise<string> {
    const { result, updates } = await repository.commit(files, options);
    await announce(updates);
    return result;
  }

  const statuses = createStatuses(repository);
  const routes: Routes = {
    git: smartHttpRoutes(repository, (updates) => inBackground(announce(updates))),
    api: [...statuses.routes],
  };

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { method = 'GET', url: path = '/' } = request;
    const respond = async () =>
      isDown ? apiError(503, 'Service Unavailable') : route(routes, request, new URL(origin + path), token);
    const { status, headers, body } = await respond().catch((error: unknown) => apiError(500, String(error)));
    requests.push({ method, path, status });
    response.writeHead(status, headers).end(body);
  }
  server.on('request', (request, response) => inBackground(answer(request, response)));

  return {
    repoUrl,
    apiUrl: origin + apiPath,
    gitDirectory: repository.directory,
    requests,
    deliveries,
    setWebhook(value) {
      webhook = value;
    },
    commit,
    commitDirectory: async (path, options) =>
      commit(await readDirectory(path), { ...options, replaceTree: true }),
    statuses: (sha) => statuses.of(sha),
    onStatus: (listener) => statuses.listen(listener),
    setDown(down) {
      isDown = down;
    },
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
      while (unfinished.size > 0) await Promise.all(unfinished);
    },
  };
}
