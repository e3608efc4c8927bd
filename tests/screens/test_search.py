async def test_a_search_is_stopped_and_its_best_recipe_used(launch, table_for):
    async with launch(table_for("binary"), folds=3) as user:
        await user.pilot.press("a")
        screen = user.app.screen
        while screen.query_one("TextGrid").row_count < 3:
            await user.pilot.pause(0.05)
        await user.press("enter")
        best = screen.found.best.report
        assert f"Best (enter): roc_auc {best.score:.4f}" in user.sees
        await user.press("enter")
        assert user.app.screen.session.recipe == best.recipe
        assert f"roc_auc {best.score:.4f}" in user.sees
