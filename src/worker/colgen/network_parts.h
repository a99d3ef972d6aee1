/* Divides the routes of a network by their first customer. Each route lies in exactly one part, so
 * a minimum over all routes is the minimum over the parts, and a list of routes their union. */
#pragma once

#include "model/route_list.h"
#include "worker/colgen/pricing_network.h"

/* Labels of different parts do not dominate each other, so fewer parts gain nothing. */
enum { MIN_FIRST_CUSTOMER_PARTS = 3 };

/* Removes the arcs from the source to the customers of other parts. A part's customers lie close
 * together, so that its labels stay few. Every rank computes the same parts. */
void network_keep_part(PricingNetwork *network, TaskPart part);

/* Of the routes that different parts enumerated for one customer set, keeps the one that a single
 * enumeration would. */
void network_remove_duplicate_routes(const Worker *worker, RouteList *routes);
