/** `UK South` and `uksouth` are one region. */
export const regionOf = (location: string): string => location.replaceAll(' ', '').toLowerCase();
