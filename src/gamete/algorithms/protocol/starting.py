"""Starting a search: the one path by which `initial` enters any of them."""

from gamete.algorithms.protocol.inbox import Inbox, with_solutions
from gamete.algorithms.protocol.search import Algorithm, Search, Task
from gamete.core.state import Context


def start_search(algorithm: Algorithm, task: Task, context: Context) -> Search:
    """The algorithm's search, whose first candidates are the task's initial solutions."""
    search = algorithm.start(task, context)
    if search.offers_initial or not len(task.initial):
        return search
    inbox = Inbox(context.within("initial"), search, "genes")
    inbox.add(task.initial)
    return with_solutions(search, inbox)
