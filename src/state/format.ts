/** The version of all that is stored. Raising it needs a migration in `unpack`, and a test that opens the old one. */
export const FORMAT = 1;

export function checkFormat(format: number): void {
  if (format !== FORMAT) {
    throw new Error(
      `The stored state has format ${format}, and this release reads ${FORMAT}. Deploy the newer release again.`,
    );
  }
}

export function unpack(format: number, text: string): unknown {
  checkFormat(format);
  return JSON.parse(text);
}
