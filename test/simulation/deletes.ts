import { armWrites, nameOf } from './cloud.ts';
import { MAX_DELETES, partAt } from './designs.ts';

const deletesOf = (sim) => armWrites(sim).filter(({ method, before }) => method === 'DELETE' && before);

const approvalsOf = ({ approvals }, { id }, time) =>
  approvals.filter((approval) => approval.id === id && approval.at <= time).length;

const generationIn = ({ design }, { name, generationOf }) =>
  design[name] === undefined ? undefined : generationOf(design[name]);

/** The valid commits up to a time that took a part away, or changed what it cannot change in place. */
function commitsThatEnd({ designs }, part, time) {
  return designs.filter((commit, position) => {
    const before = position > 0 ? generationIn(designs[position - 1], part) : undefined;
    return commit.at <= time && before !== undefined && before !== generationIn(commit, part);
  });
}

export function* nothingIsDeletedUnasked(sim) {
  const destroyed = new Map();
  for (const write of deletesOf(sim)) {
    const part = partAt(write.path);
    if (!part || part.isOrphaned || commitsThatEnd(sim, part, write.at).length === 0) {
      yield `${nameOf(write)} was asked for by no valid commit`;
      continue;
    }
    const used = write.isLate ? 0 : (destroyed.get(part) ?? 0);
    if (part.holdsData && approvalsOf(sim, part, write.at) <= used)
      yield `${nameOf(write)} had no approval of its own`;
    if (write.takesEffect && !write.isLate) destroyed.set(part, used + 1);
  }
}

/**
 * The deletes and replacements that one commit has asked for, without a break, up to a time. The engine may be
 * commits behind, so only those count that it cannot have missed or begun earlier: the part was in Azure, and no
 * commit before had ended it. What holds data is left out, as it is approved by itself.
 */
function batchOf(sim, commit, time) {
  const position = sim.designs.indexOf(commit);
  const since = sim.designs.slice(position).filter(({ at }) => at <= time);
  return commit.appliedBefore.filter(
    (part) =>
      !part.isOrphaned &&
      !part.holdsData &&
      commitsThatEnd(sim, part, time)[0] === commit &&
      since.every((later) => generationIn(later, part) !== generationIn(sim.designs[position - 1], part)),
  );
}

export function* noMoreIsDeletedThanMaxDeletes(sim) {
  for (const write of deletesOf(sim)) {
    const part = partAt(write.path);
    const [commit] = part ? commitsThatEnd(sim, part, write.at) : [];
    const batch = commit ? batchOf(sim, commit, write.at) : [];
    const isApproved = batch.some((member) => approvalsOf(sim, member, write.at) > 0);
    if (batch.includes(part) && batch.length > MAX_DELETES && !isApproved) {
      const replaced = batch.filter(({ name }) => commit.design[name] !== undefined).length;
      yield `${nameOf(write)} had no approval, among ${batch.length - replaced} deletes and ${replaced} replacements`;
    }
  }
}
