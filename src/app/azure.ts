import { ambientCredential, type Access } from '../azure/access.ts';
import { createAvailabilityCheck } from '../azure/availability.ts';
import { createArm } from '../azure/arm.ts';
import { guardArm, type Bounds } from '../azure/guard.ts';
import { CLOUDS, type AzureSettings } from './settings.ts';

/** ARM as the settings describe it, within their scopes. */
export function connectToAzure(settings: AzureSettings, bounds: Omit<Bounds, 'scopes'>) {
  const { arm, login } = CLOUDS[settings.TRUEUP_CLOUD];
  const { AZURE_SUBSCRIPTION_ID: subscription, TRUEUP_SCOPES, TRUEUP_ARM_ENDPOINT } = settings;
  const scopes =
    TRUEUP_SCOPES ?? (subscription === undefined ? undefined : [`/subscriptions/${subscription}`]);
  const access: Access = { endpoint: TRUEUP_ARM_ENDPOINT ?? arm, credential: ambientCredential(login) };
  return {
    access,
    arm: guardArm(createArm(access), { ...bounds, scopes }),
    availability: createAvailabilityCheck(access),
  };
}
