import type { Folder } from '../discover/scope.ts';
import { Budget, OverBudget } from '../source/budget.ts';
import { Sources } from './sources.ts';

/** Every file and folder that the build asks for, as far as this tree shows, whether the tree has it or not. */
export async function pathsOfKustomization(folder: Folder): Promise<string[]> {
  const sources = new Sources(folder);
  await sources.survey(new Budget()).catch((error: unknown) => {
    // The load will say so.
    if (!(error instanceof OverBudget)) throw error;
  });
  return [...sources.asked];
}
