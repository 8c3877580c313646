"""The steps by which an editor replaces a file: choose one, see what would change, and confirm."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from werkzeug import Response

from pricedawn.catalog.differences import LARGE_MOVE
from pricedawn.jobs.catalog import proposals
from pricedawn.jobs.file_versions import uploaded_source
from pricedawn.jobs.user_files import UserFile
from pricedawn.language.errors import UserError
from pricedawn.store.protocol import StoreUnavailable
from pricedawn.web.call import PageCall


@dataclass(frozen=True, kw_only=True)
class UploadSteps:
    call: PageCall
    subject: proposals.Replaceable
    refuse: Callable[[str, Sequence[str]], Response]  # shows the file's own page with a problem and its details
    preview_template: str
    done: str  # names the text that follows a confirmation
    query: Mapping[str, str] = field(default_factory=dict)  # of the file's own page

    def act(self) -> Response:
        words = self.call.words
        try:
            if self.call.field("do") in ("confirm", "cancel"):
                return self._settle()
            source = self._chosen_source()
            if not source:
                return self.refuse(words("upload.no_file"), ())
            return self._preview(source)
        except StoreUnavailable:  # no fault of the file
            raise
        except UserError as error:
            return self.refuse(words("upload.unreadable"), [words.cause(error.problem)])

    def _chosen_source(self) -> UserFile | None:
        versions = self.subject.versions
        match self.call.field("do"):
            case "previous":
                return versions.previous.read()
            case "last_good":
                return versions.last_good.read()
            case "newest":
                return versions.read_configured()
        file = self.call.uploaded_file()
        if not file:
            return None
        return uploaded_source(self.call.context, file.name, file.content)

    def _preview(self, source: UserFile, problem: str | None = None) -> Response:
        return self.call.page(
            self.preview_template,
            400 if problem else 200,
            problem=problem,
            preview=proposals.propose(self.subject, source),
            subject=self.subject,
            large_move=LARGE_MOVE,
            action=self.call.href(self.call.here, **self.query),
        )

    def _settle(self) -> Response:
        """Confirm or drop the file that a preview showed."""
        call = self.call
        source = proposals.proposed_source(self.subject, call.field("proposal"))
        if call.field("do") == "cancel":
            if source:
                proposals.drop_proposal(self.subject)
            return call.redirect(call.here, **self.query)
        if not source:
            return self.refuse(call.words("catalog.proposal_gone"), ())
        if not proposals.confirm(self.subject, source, accept_warnings=bool(call.field("accept"))):
            return self._preview(source, call.words("catalog.needs_tick"))
        return call.redirect(call.here, done=self.done, **self.query)
