from django.urls import path

from training.api import runs as api_runs
from training.views import run_explain, run_pages, run_reports, runs

TABS = ("confidence", "errors", "curve", "models", "share")

site = [path("reports/<slug:token>/", run_reports.public, name="public-report")]
pages = [
    path("runs/", runs.run_list, name="runs"),
    path("runs/new/", runs.new_run, name="run-new"),
    path("runs/start/", runs.start, name="run-start"),
    path("runs/mask/", runs.mask, name="run-mask"),
    path("runs/mask-leak/", runs.mask_leak, name="run-mask-leak"),
    path("runs/compare/", run_pages.compare, name="run-compare"),
    path("runs/<int:number>/", run_pages.dashboard, name="run"),
    *(path(f"runs/<int:number>/{tab}/", run_pages.tab, {"name": tab}, name=f"run-{tab}") for tab in TABS),
    path("runs/<int:number>/labels/<int:label_id>/", run_pages.label, name="run-label"),
    path("runs/<int:number>/items/", run_pages.items, name="run-items"),
    path("runs/<int:number>/explain/", run_explain.explain, name="run-explain"),
    path("runs/<int:number>/report/", run_reports.download, name="run-report"),
    path("runs/<int:number>/cancel/", runs.cancel, name="run-cancel"),
    path("runs/<int:number>/reproduce/", runs.reproduce, name="run-reproduce"),
    path("runs/<int:number>/curve/start/", runs.start_curve, name="run-curve-start"),
    path("runs/<int:number>/models/start/", runs.start_candidates, name="run-models-start"),
    path("runs/<int:number>/models/train/", runs.train_candidate, name="run-models-train"),
    path("runs/<int:number>/publish/", runs.publish, name="run-publish"),
    path("runs/<int:number>/delete/", runs.delete, name="run-delete"),
]
api = [
    path("training/", api_runs.PlanAPI.as_view(), name="api-training"),
    path("training/check/", api_runs.CheckAPI.as_view(), name="api-training-check"),
    path("runs/", api_runs.RunsAPI.as_view(), name="api-runs"),
    path("runs/<int:number>/", api_runs.RunAPI.as_view(), name="api-run"),
    path("runs/<int:number>/cancel/", api_runs.CancelAPI.as_view(), name="api-run-cancel"),
    path("runs/<int:number>/reproduce/", api_runs.ReproduceAPI.as_view(), name="api-run-reproduce"),
    path("runs/<int:number>/curve/", api_runs.CurveAPI.as_view(), name="api-run-curve"),
    path("runs/<int:number>/candidates/", api_runs.CandidatesAPI.as_view(), name="api-run-candidates"),
    path("runs/<int:number>/against/<int:other>/", api_runs.ComparisonAPI.as_view(), name="api-run-against"),
    path("runs/<int:number>/items/", api_runs.ScoredItemsAPI.as_view(), name="api-run-items"),
    path("runs/<int:number>/report/", api_runs.ReportAPI.as_view(), name="api-run-report"),
    path("runs/<int:number>/explain/", api_runs.ExplainAPI.as_view(), name="api-run-explain"),
    path("runs/<int:number>/link/", api_runs.PublicLinkAPI.as_view(), name="api-run-link"),
]
