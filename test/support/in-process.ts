import { createHttpHeaders } from '@azure/core-rest-pipeline';

/** Access for the real adapters that ends in a function call, not a socket. */
export function accessTo(handle) {
  return {
    endpoint: 'http://127.0.0.1:1',
    credential: { getToken: () => Promise.reject(new Error('No token may be asked for on loopback.')) },
    httpClient: {
      async sendRequest(request) {
        const { method, url, body } = request;
        const headers = request.headers.toJSON();
        const reply = await handle({ method, url, headers, body: body ? JSON.parse(body) : undefined });
        const isText = typeof reply.body === 'string';
        return {
          request,
          status: reply.status,
          headers: createHttpHeaders({
            'content-type': isText ? 'text/html' : 'application/json',
            ...reply.headers,
          }),
          bodyAsText: isText ? reply.body : (JSON.stringify(reply.body ?? undefined) ?? ''),
        };
      },
    },
  };
}
