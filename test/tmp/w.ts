const it = {
  each:
    ([n]) =>
    (_, f) =>
      f(n),
};
import { manifestsOf } from '../../scripts/bench/resources.ts';
import { createWorld } from '../support/world.ts';
import { runWorkers } from '../scale/workers.ts';
it.each([Number(process.env.W ?? 1)])(
  'w',
  async (n) => {
    const world = createWorld({ azure: { throttling: true, retryAfterSeconds: 0 } });
    const c = {};
    const inc = (k, by = 1) => (c[k] = (c[k] ?? 0) + by);
    for (const [name, t] of Object.entries(world.context.state))
      for (const m of Object.keys(t)) {
        const f = t[m];
        t[m] = (...a) => {
          let k = `${name}.${m}`;
          if (name === 'resources' && m === 'put')
            k +=
              ' ' +
              a[0].value.state.is +
              ' ' +
              (a[0].value.state.write?.stage ?? '') +
              (a[0].value.failures ? ' failures' : '');
          inc(k);
          return f(...a);
        };
      }
    const send = world.context.queue.send;
    world.context.queue.send = (m, d) => (inc('queue ' + m.type + (d ? ' delayed' : '')), send(m, d));
    world.commit(manifestsOf(Number(process.env.G ?? 100)));
    await world.context.queue.send({ type: 'sync', cause: 'webhook' });
    const t0 = world.context.now();
    const s2 = world.context.queue.send;
    world.context.queue.send = (m, d) => {
      if (m.type === 'sync')
        console.log(
          (world.context.now() - t0) / 1000,
          m.cause,
          d,
          new Error().stack
            .split('\n')
            .slice(2, 5)
            .map((x) => x.trim().split(' ')[1])
            .join(),
        );
      return s2(m, d);
    };
    (() => ({ unref() {} }))(
      () =>
        console.log(
          't',
          (world.context.now() - t0) / 1000,
          world.azure.writes().length,
          world.azure.requests.length,
          JSON.stringify(c).slice(0, 900),
        ),
      10000,
    ).unref();
    let green;
    const ss = world.context.forge.setStatus;
    world.context.forge.setStatus = (c, s, ...r) => {
      if (s.state === 'success') green = world.context.now();
      return ss(c, s, ...r);
    };
    await runWorkers(world, n);
    const per = {};
    for (const r of world.azure.writes()) {
      const k = Math.floor((r.time - t0) / 10000);
      per[k] = (per[k] ?? 0) + 1;
    }
    console.log(
      'green',
      (green - t0) / 1000,
      JSON.stringify(per),
      '429',
      world.azure.requests.filter((r) => r.status === 429).length,
    );
    (await import('node:fs')).writeFileSync(
      process.env.OUT,
      [
        n,
        (world.context.now() - t0) / 1000,
        world.azure.writes().length,
        world.azure.requests.length,
        JSON.stringify(
          Object.entries(c)
            .filter(([, v]) => v > 20)
            .sort(),
        ),
      ]
        .join(' ')
        .replaceAll('],[', '\n'),
    );
  },
  200000,
);
