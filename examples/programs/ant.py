"""The artificial ant: find a routine that eats the Santa Fe trail's 89 pellets in 600 moves."""

import gamete as gm

#: The columns that have food, row by row, on a 32 by 32 grid whose edges are joined.
ROWS = (
    "1 2 3 / 3 / 3 25 26 27 / 3 24 29 / 3 24 29 / 3 4 5 6 8 9 10 11 12 21 22 / 12 29 / 12 20 / "
    "12 20 29 / 12 20 / 20 / 12 29 / 12 / 12 20 26 27 28 / 12 20 23 / 17 /  / 12 24 / 12 16 27 "
    "/ 12 16 / 12 16 / 12 16 26 / 12 23 / 12 / 3 4 7 8 9 10 11 16 / 1 16 / 1 16 / 1 8 9 10 11 "
    "12 13 14 / 1 7 / 7 / 2 3 4 5"
)
FOOD = {(y, int(x)) for y, row in enumerate(ROWS.split("/")) for x in row.split()}


class Ant:
    def eaten_by(self, routine):
        self.y, self.x, self.dy, self.dx, self.moves, self.food = 0, 0, 0, 1, 600, set(FOOD)
        while self.moves > 0:
            routine()
        return len(FOOD) - len(self.food)

    def left(self):
        self.dy, self.dx, self.moves = -self.dx, self.dy, self.moves - 1

    def right(self):
        self.dy, self.dx, self.moves = self.dx, -self.dy, self.moves - 1

    def forward(self):
        if self.moves > 0:
            self.y, self.x = place = (self.y + self.dy) % 32, (self.x + self.dx) % 32
            self.food.discard(place)
            self.moves -= 1

    def if_food_ahead(self, yes, no):
        """Being lazy, it gets its arguments as functions, and runs only one."""
        return yes() if ((self.y + self.dy) % 32, (self.x + self.dx) % 32) in self.food else no()


def in_turn(*actions):
    for action in actions:
        action()


ant = Ant()
functions = {
    "if_food_ahead": gm.Primitive(ant.if_food_ahead, lazy=True),
    "two": gm.Primitive(in_turn, 2, lazy=True),
    "three": gm.Primitive(in_turn, 3, lazy=True),
    "left": ant.left,
    "right": ant.right,
    "forward": ant.forward,
}
space = gm.Tree(functions)

if __name__ == "__main__":
    r = gm.maximize(ant.eaten_by, space, max_evals=5000, target=len(FOOD), seed=1)
    print(f"{r.best} eats {r.value:.0f} pellets, after {r.evaluations} evaluations")
