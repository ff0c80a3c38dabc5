import { MINUTE, SECOND } from './clock.ts';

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
  busy: 0.15,
  'failed operation': 0.15,
  'cancelled operation': 0.15,
  'lost reply': 0.2,
  '404 after success': 0.2,
  'expired poll': 0.2,
};

export const FAULTS = Object.keys(ODDS);

/** Each run has only some kinds of fault, so that the common ones do not drown out the rare. */
export const someFaults = (dice) => FAULTS.filter(() => dice.chance(0.4));

/** Decides which faults strike, until it is calmed. */
export function createWeather({ dice, clock, note }, faults) {
  const odds = new Map(faults.map((name) => [name, ODDS[name]]));
  const outages = new Map();
  const struck = new Set();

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
    calm() {
      odds.clear();
      outages.clear();
    },
  };
}

/** The emulator's fault for one request, if any strikes. */
export function faultFor({ dice, weather }, { method, body }, isVault) {
  const { strikes, isDown } = weather;
  const isWrite = method !== 'GET';
  if (isVault) {
    if (isDown('vault down')) return { reply: { status: 503 } };
    return isWrite && strikes('lost reply') ? { loseReply: true } : undefined;
  }

  // Azure's errors sometimes quote the request.
  const message = `Could not process ${body?.properties?.administratorLoginPassword ?? 'the request'}.`;
  if (strikes('throttling')) return { reply: { status: 429, retryAfter: dice.between(1, 40) } };
  if (strikes('server error')) return { reply: { status: dice.pick([500, 502, 503, 504]), message } };
  if (!isWrite) return undefined;
  if (strikes('busy')) return { reply: { status: 409, code: 'AnotherOperationInProgress' } };
  if (strikes('failed operation')) return { failOperation: { message } };
  if (strikes('cancelled operation')) return { failOperation: { status: 'Canceled' } };
  if (strikes('lost reply')) return { loseReply: true };
  if (strikes('404 after success')) return { hideAfterWrite: dice.between(1, 3) };
  return strikes('expired poll') ? { expirePoll: true } : undefined;
}
