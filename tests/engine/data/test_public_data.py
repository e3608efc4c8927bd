import pandas as pd
import pytest

from engine.data.target import find_target
from engine.errors import InputError
from engine.recipe import Recipe
from tests.reading import kinds_of, load, predicted, scored

# The file, its rows, its target, and the kinds that are easy to get wrong.
TABLES = [
    ("cases/spaceship_titanic/train.csv", 8693, "Transported", {"PassengerId": "id", "CryoSleep": "boolean"}),
    ("cases/titanic/train.csv", 891, "Survived", {"PassengerId": "id", "Name": "text"}),
    ("cases/music_genre/music_genre.csv.gz", 50_000, "music_genre", {"tempo": "number", "instance_id": "id"}),
    ("cases/dorothea/train_drugs.dat", 800, "label", {}),
    ("cases/airbnb/seattle_01.csv", 7576, "price", {"Unnamed: 0": "id"}),
    ("tables/adult.csv.gz", 32_561, "income >50K", {"capital-gain": "number"}),
    ("tables/amazon_access.csv.gz", 32_769, "ACTION", dict.fromkeys(["RESOURCE", "ROLE_DEPTNAME"], "category")),
    ("tables/ames_house_prices.csv", 1460, "SalePrice", {"LotFrontage": "number", "SalePrice": "number"}),
    ("tables/bank_full.csv.gz", 45_211, "y", {"balance": "number"}),
    ("tables/bike_hour.csv", 17_379, "cnt", {"instant": "id", "dteday": "date"}),
    ("tables/california_housing.csv", 20_640, "median_house_value", {"median_house_value": "number"}),
    ("tables/employee_salaries.csv", 9228, "current_annual_salary", {"date_first_hired": "date"}),
    ("tables/german_credit.csv", 1000, "default", {}),
    ("tables/horse_colic.csv", 300, "c24", {"c4": "number"}),
    ("tables/madelon.csv.gz", 2600, "Class", {"V1": "number"}),
    ("tables/nyc_flights13.csv.gz", 336_776, "arr_delay", {"time_hour": "date"}),
    ("tables/sms_spam.csv", 5574, "type", {"text": "text"}),
    ("tables/stroke.csv", 5110, "stroke", {"bmi": "number"}),
    ("tables/student_dropout.csv", 4424, "Target", {"Marital status": "number"}),
    ("tables/winequality_red.csv", 1599, "quality", {}),
    ("as_published/AirQualityUCI.csv", 9357, "C6H6(GT)", {"Date": "date", "AH": "number"}),
    ("as_published/adult.data", 32_561, "c15", {"c3": "number"}),
    ("as_published/bank-full.parquet", 41_188, "y", {}),
    ("as_published/heart_scale.libsvm", 270, "label", {}),
    ("as_published/hypothyroid.arff", 3772, "Class", {"TBG": "constant"}),
    ("as_published/montreal_bikes_latin1.csv", 310, "Berri 1", {"Côte-Sainte-Catherine": "number"}),
    ("as_published/pollster_ratings_2019.csv", 430, "538 Grade", {"Races Called Correctly": "number"}),
    ("as_published/special_elections.csv", 200, "Median Household Income", {"Median Household Income": "number"}),
    ("as_published/worldbank_population.csv", 264, None, {"1960": "number"}),
]


@pytest.mark.parametrize(("name", "rows", "target", "kinds"), TABLES, ids=[table[0] for table in TABLES])
def test_opens_with_no_option(real_data, name, rows, target, kinds):
    table = load(real_data / name)
    assert table.rows == rows
    assert kinds.items() <= kinds_of(table).items()
    assert not target or len(find_target(table, target, Recipe()).known) > 0.95 * rows


def test_a_sheet_with_blank_and_footer_rows(real_data):
    assert load(real_data / "as_published/CTG.xls", **{"read.sheet": "Raw Data"}).rows == 2126


def test_adult_predicts_its_test_file_and_names_the_labels_that_differ(engine, real_data):
    model = engine.export(real_data / "as_published/adult.data", "c15", folds=2, sample=2000, export_rows="sample")
    test = real_data / "as_published/adult.test"
    truth = pd.read_csv(test, header=None)[14].str.strip(" .")
    assert (predicted(model, test)["c15"] == truth).mean() > 0.82
    with pytest.raises(InputError, match=r"'<=50K\.', '>50K\.'"):
        scored(model, test)


def test_dorothea_is_scored_against_its_file_of_labels(engine, real_data):
    folder = real_data / "cases/dorothea"
    model = engine.export(folder / "train_drugs.dat", "label", folds=2, models="linear")
    result = scored(model, folder / "test_drugs.dat", folder / "dorothea_valid.labels")
    assert result["rows"] == 350
    assert result["score"] > 0.8
