"""Variables and the values of loops are updated in place, unless an old value is still needed."""

import pytest
from program import Program

ROWS, WIDTH = 64, 16
SHAPE = (1, ROWS, WIDTH)
CACHE_BYTES = 4 * ROWS * WIDTH


class Cache(Program):
    """Each call brings a row and its place. Few places are used, so rows get overwritten."""

    def __init__(self):
        super().__init__(calls=6)
        self.cache = self.variable(SHAPE, "i32")
        self.place = self.input((1, 1), "i32", 0, 3)
        self.row = self.input((1, 1, WIDTH), "i32", 1, 1000)

    def updated(self, old):
        return self.scatter(old, self.place, self.row)

    def update(self):
        """Gives the old value and the new."""
        old = self.read(self.cache)
        new = self.updated(old)
        self.write(self.cache, new)
        return old, new

    def sums(self, *tensors):
        return [self.reduce("sum", x, 1) for x in tensors]


def one_row(p):
    return p.sums(p.update()[1])


def read_again(p):
    p.update()
    return p.sums(p.read(p.cache))


def returned_too(p):
    return [p.update()[1]]


def in_a_branch(p):
    def then():
        return p.sums(p.update()[1])

    is_first = p.op("equal", p.place, p.scalar(0, p.place), elem="i1")
    return p.branch(is_first, [], then, lambda: p.sums(p.read(p.cache)))


def in_a_loop(p):
    def body(i, row):
        p.write(p.cache, p.scatter(p.read(p.cache), i, row))
        return [p.op("add", row, *p.sums(p.read(p.cache)))]

    return p.repeat(2, [p.row], body)


def old_value_read_later(p):
    return p.sums(*p.update())


def earlier_read_used_later(p):
    earlier = p.read(p.cache)
    return p.sums(p.update()[1], earlier)


def written_to_two_variables(p):
    other = p.variable(SHAPE, "i32")
    before = p.sums(p.read(other))
    p.write(other, p.update()[1])
    p.write(p.cache, p.scatter(p.read(p.cache), p.scalar(5, p.place), *before))
    return p.sums(p.read(p.cache), p.read(other))


def swapped(p):
    other = p.variable(SHAPE, "i32")
    first, second = p.read(p.cache), p.read(other)
    p.write(p.cache, p.updated(second))
    p.write(other, first)
    return p.sums(p.read(p.cache), p.read(other))


def updated_but_not_written(p):
    return p.sums(p.scatter(p.update()[1], p.scalar(9, p.place), p.row), p.read(p.cache))


def shifted_down(p):
    new = p.concat([p.row, p.slice(p.read(p.cache), 1, 0, ROWS - 1)], 1)
    p.write(p.cache, new)
    return [p.slice(new, 1, 0, 4)]


def shifted_up(p):
    new = p.concat([p.slice(p.read(p.cache), 1, 1, ROWS - 1), p.row], 1)
    p.write(p.cache, new)
    return [p.slice(new, 1, ROWS - 4, 4)]


def added_to_its_mirror_image(p):
    old = p.read(p.cache)
    p.write(p.cache, p.op("add", p.op("add", old, p.row), p.op("reverse", old, axis="1 : i32")))
    return p.sums(p.read(p.cache))


def carried_and_read_in_the_loop(p):
    def body(i, x):
        return [p.scatter(p.updated(x), i, *p.sums(p.read(p.cache)))]

    [new] = p.repeat(3, [p.read(p.cache)], body)
    p.write(p.cache, new)
    return p.sums(new)


def read_before_a_loop_that_writes(p):
    before = p.read(p.cache)
    return [*in_a_loop(p), *p.sums(before)]


def carried_by_a_loop(p):
    [new] = p.repeat(2, [p.read(p.cache)], lambda i, x: [p.updated(p.scatter(x, i, *p.sums(x)))])
    p.write(p.cache, new)
    return p.sums(new)


def handed_on_from_loop_to_loop(p):
    x = p.read(p.cache)
    for times in (2, 3):
        [x] = p.repeat(times, [x], lambda i, x: [p.scatter(x, i, *p.sums(x))])
    new = p.updated(x)
    p.write(p.cache, new)
    return p.sums(new)


def carried_beside_its_old_value(p):
    first = p.update()[1]
    return p.sums(*p.repeat(3, [first, first], lambda i, x, _: [p.scatter(x, i, p.row), x]))


@pytest.mark.parametrize(
    ("body", "copies"),
    [
        (one_row, 0),
        (read_again, 0),
        (returned_too, 0),
        (in_a_branch, 0),
        (in_a_loop, 0),
        (old_value_read_later, 1),
        (earlier_read_used_later, 1),
        (written_to_two_variables, 1),
        (swapped, 2),
        (updated_but_not_written, 1),
        (shifted_down, 1),
        (shifted_up, 0),
        (added_to_its_mirror_image, 1),
        (carried_and_read_in_the_loop, 1),
        (read_before_a_loop_that_writes, 1),
        (carried_by_a_loop, 0),
        (handed_on_from_loop_to_loop, 0),
        (carried_beside_its_old_value, 4),
    ],
)
def test_a_cache_is_copied_only_where_it_must_be(cli, tmp_path, body, copies):
    p = Cache()
    p.save(tmp_path, *body(p))
    assert p.check(cli, "--target=scalar")["workspace_bytes"] // CACHE_BYTES <= copies
