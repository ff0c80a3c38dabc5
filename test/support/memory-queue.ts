/** The Queue port in memory. Messages pass through JSON, and stay hidden until their delay has passed. */
export function createMemoryQueue(now) {
  const messages = [];
  return {
    /** Each as `{ message, at }`, hidden or not. */
    messages,
    async send(message, delaySeconds = 0) {
      if (!Number.isInteger(delaySeconds) || delaySeconds < 0)
        throw new RangeError(`A delay is a whole number of seconds, not ${delaySeconds}.`);
      messages.push({ message: JSON.parse(JSON.stringify(message)), at: now() + delaySeconds * 1000 });
    },
    /** Takes all that is visible. */
    receive() {
      const all = messages.splice(0);
      messages.push(...all.filter(({ at }) => at > now()));
      return all.filter(({ at }) => at <= now()).map(({ message }) => message);
    },
  };
}
