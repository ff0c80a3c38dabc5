import { loadCatalog } from '../../src/catalog/index.ts';

export const catalog = await loadCatalog();
