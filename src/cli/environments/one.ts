import { join } from 'node:path';
import { listOf } from '../../manifest/diagnostics/suggest.ts';
import { UsageError } from '../output.ts';
import { findEnvironments } from './find.ts';

/** For a command that works on one deployment. Read as one, several would give errors that explain nothing. */
export async function requireOneEnvironment(dir: string): Promise<void> {
  const layout = await findEnvironments(dir);
  if (!layout?.isDeliberate || layout.environments.includes('.')) return;
  const folders = listOf(layout.environments.map((path) => join(dir, path)));
  throw new UsageError(
    `This command reads one environment at a time. Give it one of these folders: ${folders}.`,
  );
}
