const WIDTH = 30;
const CLEAR_LINE = '\r\u001b[K';

/** One line that redraws itself on a terminal. Anywhere else it prints nothing. */
export function progressBar(
  label: string,
  stream: Pick<NodeJS.WriteStream, 'isTTY' | 'write'> = process.stderr,
) {
  const draw = (line: string) => {
    if (stream.isTTY) stream.write(CLEAR_LINE + line);
  };
  return {
    show: (done: number, total: number) => {
      const filled = '█'.repeat(Math.floor((WIDTH * done) / Math.max(total, 1)));
      draw(`${label} ${filled.padEnd(WIDTH, '░')} ${done}/${total}`);
    },
    clear: () => draw(''),
  };
}
