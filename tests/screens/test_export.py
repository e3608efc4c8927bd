import joblib
import pandas as pd


async def test_an_earlier_run_is_exported_then_used_on_a_file(launch, table_for, tmp_path, monkeypatch):
    table = table_for("binary")
    table.to_csv(tmp_path / "test.csv", index=False)
    (tmp_path / "model.joblib").write_text("old")
    monkeypatch.chdir(tmp_path)
    async with launch(table, models="linear") as user:
        await user.go_to("reducer")
        await user.press("right")
        await user.press("5", "down", "enter", "enter")
        assert "exists" in user.sees and (tmp_path / "model.joblib").read_text() == "old"
        await user.press("enter")
        assert all(
            text in user.sees for text in ("Exported run 1", "passed", "rows a second", "joblib.load('model.joblib')")
        )
        model = joblib.load("model.joblib")
        assert model.model_lab_["run"]["recipe"]["reducer"] == "none"
        await user.press("p", "enter", "enter")
        assert pd.read_csv("predictions.csv")["y"].tolist() == model.predict(table).tolist()
        await user.press("s", "enter")
        assert f"{model.score(table, table['y']):.4f}" in user.sees
