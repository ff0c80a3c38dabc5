/**
 * A few resources in OpenTofu's language. Each group, `group-0` and so on, has a virtual network with four
 * subnets, a security group with two rules, a route table with one inline route, and a public address.
 */
export const configuration = ({ groups = 1 } = {}) => `
resource "azurerm_resource_group" "main" {
  count    = ${groups}
  name     = "group-\${count.index}"
  location = "UK South"
  tags     = { team = "shop" }
}

resource "azurerm_virtual_network" "main" {
  count               = ${groups}
  name                = "network"
  resource_group_name = azurerm_resource_group.main[count.index].name
  location            = "uksouth"
  address_space       = ["10.1.0.0/16"]
}

resource "azurerm_subnet" "main" {
  count                = ${groups * 4}
  name                 = "subnet-\${count.index % 4}"
  resource_group_name  = azurerm_resource_group.main[floor(count.index / 4)].name
  virtual_network_name = azurerm_virtual_network.main[floor(count.index / 4)].name
  address_prefixes     = ["10.1.\${count.index % 4}.0/24"]
  service_endpoints    = count.index % 4 == 0 ? ["Microsoft.Storage"] : []
}

resource "azurerm_network_security_group" "main" {
  count               = ${groups}
  name                = "web"
  resource_group_name = azurerm_resource_group.main[count.index].name
  location            = "uksouth"
}

resource "azurerm_network_security_rule" "main" {
  count                       = ${groups * 2}
  name                        = ["http", "https"][count.index % 2]
  resource_group_name         = azurerm_resource_group.main[floor(count.index / 2)].name
  network_security_group_name = azurerm_network_security_group.main[floor(count.index / 2)].name
  priority                    = 100 + count.index % 2
  direction                   = "Inbound"
  access                      = "Allow"
  protocol                    = "Tcp"
  source_port_range           = "*"
  destination_port_range      = ["80", "443"][count.index % 2]
  source_address_prefix       = "Internet"
  destination_address_prefix  = "*"
}

resource "azurerm_route_table" "main" {
  count               = ${groups}
  name                = "egress"
  resource_group_name = azurerm_resource_group.main[count.index].name
  location            = "uksouth"

  route {
    name           = "default"
    address_prefix = "0.0.0.0/0"
    next_hop_type  = "Internet"
  }
}

resource "azurerm_public_ip" "main" {
  count               = ${groups}
  name                = "front"
  resource_group_name = azurerm_resource_group.main[count.index].name
  location            = "uksouth"
  allocation_method   = "Static"
  domain_name_label   = "group-\${count.index}"
}
`;

/** More types for the first group of `configuration`, each tied to something in it. */
export const attachments = `
locals {
  group = azurerm_resource_group.main[0].name
}

resource "azurerm_subnet_network_security_group_association" "web" {
  subnet_id                 = azurerm_subnet.main[0].id
  network_security_group_id = azurerm_network_security_group.main[0].id
  depends_on                = [azurerm_network_security_rule.main]
}

resource "azurerm_subnet_route_table_association" "egress" {
  subnet_id      = azurerm_subnet.main[1].id
  route_table_id = azurerm_route_table.main[0].id
}

resource "azurerm_nat_gateway" "out" {
  name                = "out"
  resource_group_name = local.group
  location            = "uksouth"
}

resource "azurerm_lb" "front" {
  name                = "front"
  resource_group_name = local.group
  location            = "uksouth"

  frontend_ip_configuration {
    name                 = "public"
    public_ip_address_id = azurerm_public_ip.main[0].id
  }
}

resource "azurerm_lb_backend_address_pool" "web" {
  name            = "web"
  loadbalancer_id = azurerm_lb.front.id
}

resource "azurerm_network_interface" "web" {
  name                = "web"
  resource_group_name = local.group
  location            = "uksouth"

  ip_configuration {
    name                          = "main"
    subnet_id                     = azurerm_subnet.main[2].id
    private_ip_address_allocation = "Dynamic"
  }
}

resource "azurerm_network_interface_backend_address_pool_association" "web" {
  network_interface_id    = azurerm_network_interface.web.id
  ip_configuration_name   = "main"
  backend_address_pool_id = azurerm_lb_backend_address_pool.web.id
}

resource "azurerm_private_dns_zone" "internal" {
  name                = "shop.internal"
  resource_group_name = local.group
}

resource "azurerm_private_dns_a_record" "web" {
  name                = "web"
  zone_name           = azurerm_private_dns_zone.internal.name
  resource_group_name = local.group
  ttl                 = 300
  records             = ["10.1.2.4"]
}

resource "azurerm_kubernetes_cluster" "shop" {
  name                = "shop"
  resource_group_name = local.group
  location            = "uksouth"
  dns_prefix          = "shop"

  default_node_pool {
    name       = "system"
    node_count = 1
    vm_size    = "Standard_B2s"

    upgrade_settings {
      max_surge = "10%"
    }
  }

  identity {
    type = "SystemAssigned"
  }
}

resource "azurerm_postgresql_flexible_server" "shop" {
  name                   = "group-shop"
  resource_group_name    = local.group
  location               = "uksouth"
  version                = "16"
  zone                   = "1"
  sku_name               = "GP_Standard_D2s_v3"
  storage_mb             = 32768
  administrator_login    = "shop"
  administrator_password = "Made-up-passw0rd"
}
`;
