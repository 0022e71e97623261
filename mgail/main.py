"""The one training loop."""

from collections.abc import Iterator

from mgail.driver import Driver


def dispatcher(driver: Driver) -> Iterator[list[float] | None]:
    """Trains and tests until the budget is spent.

    Yields after each iteration: its test's returns, or None if it had no test. The driver is then
    between iterations, so the caller may save it or stop.
    """
    config = driver.config
    while driver.itr < config.n_train_iters and driver.env.steps < (config.max_env_steps or float("inf")):
        driver.train_step()
        returns = None
        if driver.itr % config.test_interval == 0:
            returns = driver.test(record=driver.stores_tests)
            driver.print_info_line(returns)
        driver.itr += 1
        yield returns
