/** What only an SDK's code says, and its types do not. */
export interface Wire {
  /** Where a model's property is in the JSON, such as `['properties', 'enableRBAC']`. */
  readonly pathOf: (model: string, property: string) => readonly string[] | undefined;
  /** The version of the operation that reads a model. One package can speak several. */
  readonly apiVersionOf: (model: string, armType: string) => string | undefined;
}
