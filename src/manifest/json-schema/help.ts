import { own } from '../../core/json/value.ts';
import type { Shape, ShapeOf } from '../../core/schema/rules.ts';

/** Hover text for trueup's own fields, by path. Azure's come with their kinds. */
export const HELP = {
  kind: 'A short kind or an ARM type, with an optional @ and API version.',
  spec: "The ARM body, as in Azure's REST and Bicep reference.",
  metadata: 'Where the resource lives.',
  'metadata.name': 'Its name in Azure, or { ref, field } for a live value. A role assignment needs none.',
  'metadata.parent': "For a child: its ancestors' names in Azure, joined by /. They need not be in Git.",
  'metadata.scope': 'What it hangs on, in place of a resource group: an id or a ref.',
  'metadata.resourceGroup': 'Its resource group, unless that is the default of trueup.yaml.',
  'metadata.subscription': "Its subscription's id, unless that is the default.",
  'metadata.namespace': 'Only under Kustomize, to tell apart two documents of one kind and name.',
  dependsOn: 'Kind/name or ids of what must come first, where no reference shows it.',
  connectionSecret: 'The Key Vault secret to which trueup writes how to connect to this server or cluster.',
  lifecycle: 'How trueup treats this resource.',
  'lifecycle.deletion': 'What leaving Git does. What holds data is orphaned by default, the rest deleted.',
  'lifecycle.drift':
    'Under report, a change made in Azure is shown and left as it is. Under propose, a pull request also offers it to Git.',
  'lifecycle.ignore': 'Paths in spec that are set at creation and then left alone.',
  'lifecycle.replace': 'Lets an immutable field change, by delete and create.',
  'lifecycle.exclusive': 'Deletes children that Git does not declare.',
  'lifecycle.observe': 'Compares and refers to the resource, and never writes it.',
  forEach: 'Repeats this document for each entry of a list or a map, as each.key and each.value.',
  when: 'Leaves this document out if false.',

  'Module.metadata.name': 'What a ModuleInstance calls this module.',
  'Module.spec.inputs': 'What an instance gives, by name. Expressions read it as inputs.NAME.',
  'Module.spec.resources': 'The documents that each instance makes. They need no apiVersion.',
  'input.type': 'What an instance has to give.',
  'input.default': 'Its value if an instance gives none. Without one, the input is required.',
  'input.description': 'What the input is for.',
  'input.allowed': 'The only values that it takes.',
  'ModuleInstance.metadata.name': 'What messages call this instance. Nothing in Azure is named after it.',
  'ModuleInstance.spec.module': 'The name of a Module.',
  'ModuleInstance.spec.inputs': "Values for the module's inputs.",
  'Patch.target': 'The resource to change, as Kind/name, Kind/parent/name or Kind/group/name.',
  'Patch.spec': "Merged over the target's spec. null removes a field.",

  ref: "Another resource's id, as Kind/name, Kind/parent/name or Kind/group/name.",
  child: 'An id below that resource, such as probes/http.',
  field: 'A live value of that resource instead of its id, such as properties.ipAddress.',
  role: "A role's name, as in { role: AcrPull }, or its id.",
  secret: 'The name of a Key Vault secret.',
  version: 'One version of the secret. The newest, unless given.',
  generate: 'Makes the secret when the resource is created, if the vault lacks it.',

  defaults: 'What every manifest takes, unless it says otherwise.',
  'defaults.subscription': "A subscription's id. AZURE_SUBSCRIPTION_ID, unless given.",
  'defaults.resourceGroup': 'The resource group of every manifest that names none.',
  'defaults.location': 'A region, such as westeurope.',
  'defaults.tags': 'Tags for everything that takes tags.',
  extends: 'Another trueup.yaml, whose defaults, variables and policy hold unless this one says otherwise.',
  variables: 'Values for ${NAME} and ${{ vars.NAME }} in manifests.',
  include: 'More folders of the same repository, each as a path or as { path, commit }.',
  'include.path': 'A folder, from this file.',
  'include.commit': 'The folder is read as it was at this commit.',
  kustomize: "Reads this folder's kustomization.yaml, as kustomize build would.",
  exclude: 'Glob patterns of files to leave out.',
  removed: 'By Kind/name, whether to delete or forget something that is no longer in Git.',
  policy: 'What trueup may do without asking.',
  'policy.drift': 'What to do about a change made in Azure, unless a manifest says otherwise.',
  'policy.maxDeletes': 'More deletes and replacements than this wait for approval.',
  'policy.maxProposals': 'How many pull requests for changes made in Azure may be open at once.',
  'policy.approve': 'The lowest of these risks, and all above it, wait for approval.',
  'policy.approvers':
    'Logins that may approve. Anyone with write access, unless given. On Azure DevOps, sign-in addresses, and nobody unless given.',
  'policy.allowAuthor': "Whether a pull request's author may approve it.",
  'policy.windows': 'Changes that restart something wait for one of these.',
  'policy.rules': 'Conditions in CEL, each of which denies, holds or warns of the changes that meet it.',
} as const;

/** The shape with hover text on each field that has some. */
export function described(shape: ShapeOf<'object'>, prefix = ''): ShapeOf<'object'> {
  const fields = Object.entries(shape.fields).map(([name, field]): [string, Shape] => {
    const inner = field.type === 'object' ? described(field, `${prefix}${name}.`) : field;
    return [name, { ...inner, description: own<string>(HELP, prefix + name) }];
  });
  return { ...shape, fields: Object.fromEntries(fields) };
}
