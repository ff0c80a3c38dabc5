export interface Secret {
  readonly value: string;
  readonly version: string;
  readonly tags: Readonly<Record<string, string>>;
}

/** `absent` only when the vault says so: an outage must never look like a missing password. */
export type VaultAnswer =
  | ({ readonly status: 'found' } & Secret)
  | { readonly status: 'absent' }
  | { readonly status: 'unknown'; readonly reason: string; readonly transient: boolean };

export interface Vault {
  get(name: string, version?: string): Promise<VaultAnswer>;
  set(name: string, value: string, tags: Secret['tags']): Promise<VaultAnswer>;
}
