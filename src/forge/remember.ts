export interface Remembered<T> {
  (): Promise<T>;
  forget(): void;
}

/** Computes at the first call and shares the result. A failure is not kept. */
export function remember<T>(compute: () => Promise<T>): Remembered<T> {
  let kept: Promise<T> | undefined;
  const forget = () => {
    kept = undefined;
  };
  const get = () =>
    (kept ??= compute().catch((error: unknown) => {
      forget();
      throw error;
    }));
  return Object.assign(get, { forget });
}
