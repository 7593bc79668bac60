"""Audits as HTML pages, each one file that needs no network."""

from theorycheck.reports.page.draft import draft_page
from theorycheck.reports.page.frame import framed
from theorycheck.reports.page.paper import Audited, audit_page, in_full, tightness_page, verification_page

__all__ = ["Audited", "audit_page", "draft_page", "framed", "in_full", "tightness_page", "verification_page"]
