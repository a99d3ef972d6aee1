/* Builds an instance, solves it on all ranks, and prints the plan.
 *
 *   cc two_shops.c $(pkg-config --cflags --libs packroute) -o two_shops && mpirun -n 2 ./two_shops
 */
#include <packroute.h>

#include <stdio.h>

static packroute_instance *two_shops(packroute_error *error) {
  const packroute_item pallets[] = {{80, 120, false}, {80, 120, false}};
  const packroute_item kitchen[] = {{110, 250, false}};
  packroute_stop stops[] = {packroute_stop_at("depot", 0, 0), packroute_stop_at("Bakery", 6, 8),
                            packroute_stop_at("Joiner", 12, 16)};
  stops[1].items = pallets;
  stops[1].item_count = 2;
  stops[1].due = 15;
  stops[2].items = kitchen;
  stops[2].item_count = 1;
  /* By area one van would do, but the three items cannot share its floor. */
  packroute_vehicle van = packroute_vehicle_with_floor("van", 180, 330);
  packroute_problem problem = {.stop_count = 3, .stops = stops, .vehicle_count = 1, .fleet = &van};
  return packroute_instance_build(&problem, NULL, error);
}

static void print_plan(const packroute_result *result) {
  printf("%s, cost %g\n", packroute_status_name(result->status), result->cost);
  for (int index = 0; index < result->route_count; index++) {
    const packroute_route *route = &result->routes[index];
    printf("%s:", route->vehicle);
    for (int place = 0; place < route->visit_count; place++)
      printf(" %s at %g", route->visits[place].customer, route->visits[place].start);
    printf("\n");
  }
}

int main(void) {
  int rank, threading;
  MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &threading);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

  packroute_error error;
  packroute_result *result = NULL;
  packroute_options *options = packroute_options_new();
  packroute_instance *instance = two_shops(&error);
  if (instance && packroute_options_set(options, "time-limit", "60", &error))
    result = packroute_solve(MPI_COMM_WORLD, instance, options, NULL, &error);
  int status = result ? 0 : (int)error.code;
  if (rank == 0 && result) print_plan(result);
  if (rank == 0 && !result) fprintf(stderr, "%s\n", error.message);

  packroute_result_free(result);
  packroute_instance_free(instance);
  packroute_options_free(options);
  MPI_Finalize();
  return status;
}
