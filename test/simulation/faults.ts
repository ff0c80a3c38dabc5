import { MINUTE, SECOND } from './clock.ts';
import { ADDRESS } from './designs.ts';

/** The odds of each fault, for every port call, message or request that it can befall. */
const ODDS = {
  crash: 0.004,
  stall: 0.002,
  'stall before a write': 0.15,
  'storage error': 0.006,
  'storage down': 0.001,
  'vault down': 0.08,
  'git down': 0.1,
  'git host down': 0.08,
  duplicate: 0.08,
  reorder: 0.2,
  loss: 0.08,
  poison: 0.04,
  throttling: 0.04,
  'server error': 0.06,
  'failed read': 0.15,
  busy: 0.15,
  'failed operation': 0.15,
  'cancelled operation': 0.15,
  'lost reply': 0.2,
  '404 after success': 0.2,
  'expired poll': 0.2,
  'keeps failing': 0.03,
  'reads Failed': 1,
};

/** A write that keeps failing meets these in turn. */
const MIXED_FAILURES = [
  { reply: { status: 500 } },
  { reply: { status: 409, code: 'AnotherOperationInProgress' } },
  { reply: { status: 429, retryAfter: 1 } },
  { failOperation: { code: 'InternalServerError' } },
];
/** More than any invariant allows, so a fault that lasted longer would only cost time. */
const MOST_HITS = 40;

export const FAULTS = Object.keys(ODDS);

/** Each run has only some kinds of fault, so that the common ones do not drown out the rare. */
export const someFaults = (dice) => FAULTS.filter(() => dice.chance(0.4));

/** Decides which faults strike, until they are stopped. */
export function createFaults({ dice, clock, note }, names) {
  const odds = new Map(names.map((name) => [name, ODDS[name]]));
  const outages = new Map();
  const struck = new Set();
  const lasting = new Map();

  function strikes(name) {
    if (!dice.chance(odds.get(name))) return false;
    struck.add(name);
    note(() => `! ${name}`);
    return true;
  }

  return {
    struck,
    strikes,
    /** An outage lasts, and hits every worker. */
    isDown(name) {
      if (outages.get(name) > clock.now()) return true;
      if (!strikes(name)) return false;
      outages.set(name, clock.now() + dice.between(SECOND, dice.pick([10 * SECOND, 2 * MINUTE])));
      return true;
    },
    /** A lasting fault picks one resource and stays with it. Returns how often it has hit that one, or 0. */
    hitsOn(name, path) {
      if (!lasting.has(name) && strikes(name)) lasting.set(name, { path, hits: 0 });
      const fault = lasting.get(name);
      return fault?.path === path && fault.hits < MOST_HITS ? ++fault.hits : 0;
    },
    stop() {
      odds.clear();
      lasting.clear();
      outages.clear();
    },
  };
}

/** The emulator's fault for one request, if any strikes. */
export function faultFor({ dice, faults }, { method, path, body }, isVault) {
  const { strikes, isDown, hitsOn } = faults;
  const isWrite = method !== 'GET';
  if (isVault) {
    if (isDown('vault down')) return { reply: { status: 503 } };
    return isWrite && strikes('lost reply') ? { loseReply: true } : undefined;
  }

  const hits = isWrite ? hitsOn('keeps failing', path) : 0;
  if (hits > 0) return MIXED_FAILURES[hits % MIXED_FAILURES.length];
  if (isWrite && path === ADDRESS && hitsOn('reads Failed', path) > 0)
    return { keep: { path: 'properties.provisioningState', value: 'Failed' } };

  // Azure's errors sometimes quote the request.
  const message = `Could not process ${body?.properties?.administratorLoginPassword ?? 'the request'}.`;
  if (strikes('throttling')) return { reply: { status: 429, retryAfter: dice.between(1, 40) } };
  if (strikes('server error')) return { reply: { status: dice.pick([500, 502, 503, 504]), message } };
  if (!isWrite) return strikes('failed read') ? { reply: { status: 500 } } : undefined;
  if (strikes('busy')) return { reply: { status: 409, code: 'AnotherOperationInProgress' } };
  if (strikes('failed operation')) return { failOperation: { message } };
  if (strikes('cancelled operation')) return { failOperation: { status: 'Canceled' } };
  if (strikes('lost reply')) return { loseReply: true };
  if (strikes('404 after success')) return { hideAfterWrite: dice.between(1, 3) };
  return strikes('expired poll') ? { expirePoll: true } : undefined;
}
