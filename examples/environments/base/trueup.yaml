# What the environments share. Each sets ENV and RANGE, and may override the rest.
defaults:
  resourceGroup: platform-${ENV}
  location: westeurope
  tags:
    environment: ${ENV}

variables:
  SERVER: platform-${ENV}-db # unique across all of Azure, so choose your own
  # One line a team. Its slot decides its addresses, so it keeps that for good.
  teams:
    - { name: accounts, slot: 1 }
    - { name: billing, slot: 2 }
    - { name: catalog, slot: 3 }
    - { name: checkout, slot: 4 }
    - { name: delivery, slot: 5 }
    - { name: orders, slot: 6 }
    - { name: payments, slot: 7 }
    - { name: reviews, slot: 8 }
    - { name: search, slot: 9, database: false }
    - { name: storefront, slot: 10, database: false }

policy:
  approve: [irreversible]
