import { loadCatalog } from '../catalog/index.ts';

export const catalog = await loadCatalog();

export const { typeOf: kindOf, findById: findKindById, childrenOf: childKindsOf } = catalog;
