from django.urls import path

from training.api import assist as assist_api
from training.api import deployment as deployment_api
from training.api import feedback as feedback_api
from training.api import prediction_files as files_api
from training.views import assist, deployment, feedback, predict, public, serving_settings

site = [path("try/<slug:token>/", public.try_it, name="try")]
pages = [
    path("deployment/", deployment.deployment, name="deployment"),
    path("deployment/stop/", deployment.stop, name="deployment-stop"),
    path("deployment/thresholds/", serving_settings.threshold_page, name="deployment-thresholds"),
    path(
        "deployment/thresholds/<int:label_id>/clear/",
        serving_settings.clear_threshold,
        name="deployment-threshold-clear",
    ),
    path("deployment/access/", serving_settings.access, name="deployment-access"),
    path("deployment/keys/<int:key_id>/revoke/", serving_settings.revoke_key, name="deployment-key-revoke"),
    path("deployment/public/", serving_settings.set_public, name="deployment-public"),
    path("runs/<int:number>/gate/", deployment.gate_panel, name="deployment-gate"),
    path("runs/<int:number>/deploy/", deployment.deploy, name="deployment-deploy"),
    path("runs/<int:number>/roll-back/", deployment.roll_back, name="deployment-roll-back"),
    path("runs/<int:number>/model/", deployment.download_model, name="deployment-model"),
    path("predict/", predict.predict, name="predict"),
    path("predict/files/<uuid:file_id>/", predict.collect_file, name="predict-file"),
    path("feedback/", feedback.feedback, name="feedback"),
    path("feedback/drop/", feedback.drop_route, name="feedback-drop"),
    path("feedback/senders/<int:sender_id>/", feedback.change_sender, name="feedback-sender"),
    path("assist/", assist.assist, name="assist"),
]
api = [
    path("feedback/", feedback_api.FeedbackAPI.as_view(), name="api-feedback"),
    path("feedback/inbox/", feedback_api.InboxAPI.as_view(), name="api-inbox"),
    path("feedback/drop/", feedback_api.DropRouteAPI.as_view(), name="api-feedback-drop"),
    path("feedback/senders/<int:sender_id>/", feedback_api.SenderAPI.as_view(), name="api-feedback-sender"),
    path("assist/", assist_api.AssistAPI.as_view(), name="api-assist"),
    path("predict/files/", files_api.PredictionFilesAPI.as_view(), name="api-prediction-files"),
    path("predict/files/<uuid:file_id>/", files_api.PredictionFileAPI.as_view(), name="api-prediction-file"),
    path(
        "predict/files/<uuid:file_id>/result/",
        files_api.PredictionResultAPI.as_view(),
        name="api-prediction-result",
    ),
    path("deployment/", deployment_api.DeploymentAPI.as_view(), name="api-deployment"),
    path("deployment/rollback/", deployment_api.RollbackAPI.as_view(), name="api-rollback"),
    path("deployment/thresholds/", deployment_api.ThresholdAPI.as_view(), name="api-thresholds"),
    path("deployment/monitoring/", deployment_api.MonitoringAPI.as_view(), name="api-monitoring"),
    path("deployment/keys/", deployment_api.ApplicationKeysAPI.as_view(), name="api-application-keys"),
    path(
        "deployment/keys/<int:key_id>/",
        deployment_api.ApplicationKeyAPI.as_view(),
        name="api-application-key",
    ),
    path("runs/<int:number>/gate/", deployment_api.GateAPI.as_view(), name="api-gate"),
    path("runs/<int:number>/model/", deployment_api.ModelAPI.as_view(), name="api-model"),
]
