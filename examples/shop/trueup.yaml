# What every manifest in this folder shares.
defaults:
  resourceGroup: shop-${ENV}
  location: westeurope
  tags:
    app: shop
    environment: ${ENV}

variables:
  ENV: prod

policy:
  # Wait for a person's yes before an upgrade or anything else that cannot be undone.
  approve: [irreversible]
