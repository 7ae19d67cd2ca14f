"""Files of questions, in each layout and as people save them."""

import pytest

from games.quizzes import read_quiz
from games.script import GameError

PERU = [("Capital of Peru?", ["Lima"], ["Quito", "Cusco"]), ("Half, as a number?", ["0,5"], ["0,2"])]
COMMAS = 'Capital of Peru?,Lima,Quito,Cusco\n"Half, as a number?","0,5","0,2"\n'
SEMICOLONS = "Capital of Peru?;Lima;Quito;Cusco\nHalf, as a number?;0,5;0,2;\n"


@pytest.mark.parametrize(
    "saved",
    [
        COMMAS,
        SEMICOLONS,
        SEMICOLONS.replace(";", "\t"),
        SEMICOLONS.replace(";", " ; "),
        "\ufeff" + COMMAS.replace("\n", "\r\n"),
        COMMAS.replace("\n", "\r").replace(" of", "\xa0of"),
        "sep=;\n" + SEMICOLONS,
        f"```csv\n{COMMAS}```\n",
        COMMAS.replace("Lima", "Lima\0"),
        "Question,Answer,Wrong\n" + COMMAS,
        "Frage;Richtig;Falsch 1;Falsch 2\n" + SEMICOLONS,
        "Year 7 quiz,,,\n,,,\n" + COMMAS.replace("\n", "\n\n"),
        "Year 7, term 2\nTeacher;Ms Li\nQuestion;Right;Wrong;Wrong\n" + SEMICOLONS,
        ";Capital of Peru?;Lima;Quito;Cusco\n;Half, as a number?;0,5;;0,2\n",
        "No.;Wrong 1;Wrong 2;Question;Correct answer;Notes\n"
        "1;Quito;Cusco;Capital of Peru?;Lima;easy\n2;0,2;;Half, as a number?;0,5\n",
        "Q,right,wrong\n" + COMMAS,
        "Fråga;Rätt;Fel 1;Fel 2\n" + SEMICOLONS,
        "题目;正确答案;错误答案;错误答案\n" + SEMICOLONS,
        "1.;Capital of Peru?;Lima;Quito;Cusco\n2.;Half, as a number?;0,5;0,2\n",
        "Question;Answer;Option 1;Option 2\n" + SEMICOLONS,
        "Question;A;B;C;Correct\nCapital of Peru?;Quito;Lima;Cusco;b\nHalf, as a number?;0,5;0,2;;A\n",
        "Question;Answer;A;B;C\nCapital of Peru?;3;Quito;Cusco;Lima\nHalf, as a number?;2;0,2;0,5\n",
        "Question;A;B;C;Answer\nCapital of Peru?;Quito;Lima;Cusco;lima\nHalf, as a number?;0,5;0,2;;0,5\n",
    ],
)
def test_a_file_gives_the_same_questions_however_it_was_saved(saved):
    assert read(saved) == PERU


def read(saved):
    """Each question's text, right answers and wrong ones."""
    return [
        (each.text, list(each.right), [choice for choice in each.choices if choice not in each.right])
        for each in read_quiz(saved).questions
    ]


METALS = [
    ("Which metal is liquid?", ["Mercury"], ["Tin", "Zinc"]),
    ("Which rusts?", ["Iron"], ["Gold", "Lead"]),
]


def keyed(top, first, second, row="{question},{options},{key}"):
    one = row.format(number=1, question=METALS[0][0], options="Tin,Mercury,Zinc", key=first)
    two = row.format(number=2, question=METALS[1][0], options="Gold,Lead,Iron", key=second)
    return f"{top}\n{one}\n{two}\n"


KAHOOT = (
    ",Question - max 120 characters,Answer 1 - max 75 characters,Answer 2 - max 75 characters,"
    "Answer 3 - max 75 characters,Answer 4 - max 75 characters,Time limit (sec),Correct answer(s) - any"
)
BLOOKET = (
    '"A\nTemplate"\nQuestion #,Question Text,Answer 1,Answer 2,"Answer 3\n(Optional)","Answer 4\n(Optional)",'
    '"Time Limit (sec)\n(Max: 300 seconds)","Correct Answer(s)\n(Only include Answer #)"'
)
QUIZIZZ = (
    "Question Text,Question Type,Option 1,Option 2,Option 3,Option 4,Correct Answer,Time in seconds\n"
    "Your question,Which kind?,Needed,Needed,Optional,Optional,One of 1 to 4,Optional"
)
TIMED = "{number},{question},{options},,30,{key}"
LAYOUTS = {
    "letters": keyed("Question,OptionA,OptionB,OptionC,CorrectOption", "B", "c)"),
    "named options": keyed("question,option_a,option_b,option_c,answer", "option_b", "Option C"),
    "from zero": keyed("q,a,b,c,answer_index", 1, 2) + "More?,x,y,z,0",
    "text": keyed("Pregunta,Opción 1,Opción 2,Opción 3,Correcta", "Mercury", "iron"),
    "finnish": keyed("Kysymys,Vaihtoehto 1,Vaihtoehto 2,Vaihtoehto 3,Oikea", 2, 3),
    "chinese": keyed("题目,选项A,选项B,选项C,答案", "B", "C"),
    "swedish": keyed("Fråga,Ett,Två,Tre,Rätt", "B", "C"),
    "known question": keyed("Question,A,B,C,Oikea,Points", "B,1", "C,1"),
    "key first": keyed("Question,Key,A,B,C", "B", "C", "{question},{key},{options}"),
    "options out of order": keyed("Question,A,C,B,Correct", "C", "B"),
    "no word for question": "Clue,Right answer,Wrong answer,Wrong answer\n"
    "Which metal is liquid?,Mercury,Tin,Zinc\nWhich rusts?,Iron,Gold,Lead",
    "one heading for all": keyed("Question,Answer,Answer,Answer,Correct", 2, 3),
    "a remark": "Question,Solution,Correct,Wrong,Wrong\n"
    "Which metal is liquid?,See page 2,Mercury,Tin,Zinc\nWhich rusts?,,Iron,Gold,Lead",
    "bare": keyed("", "B", "C"),
    "bare, key first": keyed("", "B", "C", "{question},{key},{options}"),
    "bare, text first": keyed("", "Mercury", "Iron", "{question},{key},{options}"),
    "bare, with topics": keyed("", 2, 3, "Metals,{question},{options},{key},easy"),
    "bare, ragged": keyed("", "B", "C") + "More?,x1,y1,A",
    "bare, timed": keyed(",,,", 2, 3, TIMED),
    "kahoot": keyed(f",Stuck? Ask us.\n\n{KAHOOT}", 2, 3, TIMED) + "3,,,,,,20,\n",
    "blooket": keyed(BLOOKET, 2, 3, TIMED),
    "quizizz": keyed(QUIZIZZ, 2, 3, "{question},Multiple Choice,{options},,{key},30"),
    "gimkit": "A Template\nQuestion,Correct Answer,Incorrect Answer 1,Incorrect Answer 2 (Optional)\n"
    "Which metal is liquid?,Mercury,Tin,Zinc\nWhich rusts?,Iron,Gold,Lead",
    "aiken": "Which metal is liquid?\r\nA. Tin\r\nB. Mercury\r\nC. Zinc\r\nANSWER: B\r\n"
    "Which rusts?\nA) Gold\nB) Lead\nC) Iron\n\nAnswer:c",
}


@pytest.mark.parametrize("saved", LAYOUTS.values(), ids=LAYOUTS)
def test_each_layout_is_read(saved):
    questions = read(saved)
    assert questions[:2] == METALS
    assert [text for text, *_ in questions[2:]] == ["More?"] * ("More?" in saved)


@pytest.mark.parametrize(
    ("saved", "question"),
    [
        ('"One\r\ntwo?","a ""b""",c', ("One\ntwo?", ['a "b"'], ["c"])),
        ("Opposite of answer?,Question,Right", ("Opposite of answer?", ["Question"], ["Right"])),
        ("Question 1,right,wrong", ("Question 1", ["right"], ["wrong"])),
        ("Moon,Apollo 11,Apollo 1,Apollo 13", ("Moon", ["Apollo 11"], ["Apollo 1", "Apollo 13"])),
        ('Question;Right;Wrong\n"a,b,c\nd,e\nf,g";h;i', ("a,b,c\nd,e\nf,g", ["h"], ["i"])),
        ("Question,A,B,Key\nOu\u0300?,x,é,e\u0301", ("Où?", ["é"], ["x"])),
        ("1,one,two", ("1", ["one"], ["two"])),
        ("Question,A,B,Correct\n2+2?,4,1,4", ("2+2?", ["4"], ["1"])),
        ("Question,Right,Wrong,Wrong,Wrong\n2+2?,4,3,5,2", ("2+2?", ["4"], ["3", "5", "2"])),
        ("Question,A,B,C,Correct\n12 times 12?,124,144,132,2", ("12 times 12?", ["144"], ["124", "132"])),
        ("Question,A,B,Correct\nOne?,x,y,2.00", ("One?", ["y"], ["x"])),
        ("1+1?,2,1,3", ("1+1?", ["2"], ["1", "3"])),
        ("2+3?,5,6,1,4", ("2+3?", ["5"], ["6", "1", "4"])),
        ("Iron?,Fe,Ir,In,F", ("Iron?", ["Fe"], ["Ir", "In", "F"])),
        (f"{KAHOOT}\n1,1+1?,3,1,2,4,20,3", ("1+1?", ["2"], ["3", "1", "4"])),
        ("Question,Hint,Answer\nOne?,It is odd,1", ("One?", ["1"], [])),
        ("Frage,Falsch 1,Falsch 2,Richtig\nEins?,a,b,c", ("Eins?", ["c"], ["a", "b"])),
        ("Year 7,Science,Term 2\nQuestion,Right,Wrong\nOne?,a,b", ("One?", ["a"], ["b"])),
        ('"Hola" means?\t"Hello"\t"Bye, then"', ('"Hola" means?', ['"Hello"'], ['"Bye, then"'])),
        ('"Tis what?\tIt is\t12"', ('"Tis what?', ["It is"], ['12"'])),
        ('"Two\nlines?"\t"a, b"\t"c ""d"""', ("Two\nlines?", ["a, b"], ['c "d"'])),
        ("After int x;,a name,a type", ("After int x;", ["a name"], ["a type"])),
    ],
)
def test_an_odd_question_is_kept(saved, question):
    assert read(saved) == [question]


@pytest.mark.parametrize(
    ("saved", "kind", "choices", "right", "shuffled"),
    [
        ("Q?,a,b", "one", "a b", "a", 2),
        ("Q?,a", "typed", "", "a", 0),
        ("Question,Right 1,Right 2\nQ?,a,b", "typed", "", "a b", 0),
        ("Q?,False,True", "true_false", "True False", "False", 0),
        ("Q?,Nein,Vrai,Faux", "one", "Nein Vrai Faux", "Nein", 3),
        ("Q?,FALSE", "true_false", "True False", "False", 0),
        ("Question,A,B,Correct\nQ?,,,true", "true_false", "True False", "True", 0),
        ("Q?,All of the above,x,y", "one", "x y All of the above", "All of the above", 2),
        ("Q?,x,Ninguna de las anteriores,y", "one", "x y Ninguna de las anteriores", "x", 2),
        ("Question,A,B,C,Key\nQ?,x,y,Both A and B,C", "one", "x y Both A and B", "Both A and B", 0),
        (f'{KAHOOT}\n1,Q?,x,y,z,,20,"1,3"', "any", "x y z", "x z", 3),
        (f"{KAHOOT}\n1,Q?,x,y,z,,20,1.3", "any", "x y z", "x z", 3),
        (f'{QUIZIZZ}\nQ?,Checkbox,x,y,z,,"1,3",', "all", "x y z", "x z", 3),
        (f"{QUIZIZZ}\nQ?,Fill-in-the-Blank,x,y,,,,", "typed", "", "x y", 0),
        ("Question,Kind,Right,Right,Wrong\nQ?,all,x,y,z", "all", "x y z", "x y", 3),
    ],
)
def test_each_kind_of_question_is_known(saved, kind, choices, right, shuffled):
    [question] = read_quiz(saved).questions
    found = question.kind, " ".join(question.choices), " ".join(question.right), question.shuffled
    assert found == (kind, choices, right, shuffled)


def test_a_files_own_time_limits_are_kept():
    quiz = read_quiz("Question,Right,Wrong,Seconds\nOne?,a,b,45\nTwo?,a,b,\nThree?,a,b,7.5 s")
    assert [question.seconds for question in quiz.questions] == [45, None, 7.5]
    assert [question.seconds for question in read_quiz(LAYOUTS["bare, timed"]).questions] == [30, 30]


def test_only_the_first_fifty_columns_are_read():
    def has_limit(column):
        gap = "," * (column - 3)
        quiz = read_quiz(f"Question,Right,Wrong{gap}Time\nOne?,a,b{gap}30")
        return quiz.questions[0].seconds == 30

    assert (has_limit(50), has_limit(51)) == (True, False)


def test_the_reading_says_how_and_what_was_left_out_but_gives_no_answer():
    saved = f"Week 3\n{QUIZIZZ},Notes\nOù?,Multiple Choice,hush,x,,,1,20,easy\n"
    saved += "Fun?,Poll,a,b\nWho?,Checkbox,a,b,,,1"
    assert read_quiz(saved).reading == (
        "2 questions: 1 with one right answer, 1 where all of several must be ticked. "
        "The questions are in column A, the options in columns C and D, "
        "and column G names the right one by its number, counting from 1. Row 2 has the headings. "
        "The time limits in column H are used. Left out: column I. "
        "Left out, as a title: row 1. "
        "Left out, as the template's advice: row 3. "
        "Left out, as a kind of question that has no right answer: row 5. One of them reads: Où?"
    )


@pytest.mark.parametrize(
    ("saved", "fault"),
    [
        ("One?\n" + COMMAS, "Row 1 of the questions has no right answer"),
        ("Question,Right,Wrong\nOne?\n" + COMMAS, "Row 2 of the questions has no right answer"),
        ("2+2?,7,4,5,2\n" * 8, "column E could be answers, or a key"),
        ('"Two\nlines?",a,b\n\nThree?', "Row 3 of the questions has no right answer"),
        ("One?,,hush,b", "Row 1 of the questions has no right answer"),
        (COMMAS + ",hush,b", "Row 3 of the questions has no question"),
        ("One?,hush,1,2,3,4,5,6", "has 7 answers"),
        ("One?,hush,hush", "right answer among the wrong"),
        (COMMAS + 'One?,a,"hush\nTwo?,a,b', "Row 3 of the questions has a quotation mark"),
        ("Question,Guess,Answer\nOne?,hush,b", "Row 1 .* which columns hold wrong answers"),
        ("Question,A,B,C\nOne?,hush,b,c", "columns B, C and D, but no column says which is right"),
        ("Question,A,B,Answer\nOne?,hush,b,B\nTwo?,hush,b,C", "Row 3 .* does not name one of its options"),
        (keyed("", "B", "hush"), "Row 3 .* does not name one of its options"),
        ("Question,A,B,Answer\nOne?,2,1,1", "column D could be the options' numbers or their text"),
        ("Question,Answer,Option 1,Option 2\n1+1?,2,3,4", "column B could be answers, or a key"),
        (keyed("Question,A,B,C,Eka,Toka", "B,A", "C,B"), "Each of columns E and F could say"),
        ("5 times 5?,35,25,45,20,2", "column E could be answers or time limits"),
        ("Art,Who?,hush,b\nMaps,Where?,hush,b", "Each of columns A and B could hold the questions"),
        ("Kysymys,Oikein,Väärin\n" + COMMAS, "Row 1 of the questions looks like headings"),
        (keyed("Question,A,B,C,Key", 2, 3) + "Total,,,,5", "Row 4 .* has a key, but no options"),
        ("Right answer,Wrong 1,Wrong 2\nhush,a,b", "Row 1 .* no heading for the questions"),
        ("A,B,C,Correct\nhush,b,c,2", "Row 1 .* no heading for the questions"),
        ("Year 7, term 2\n" + COMMAS, "Row 1 of the questions looks like a title"),
        ("Question,Right,Time\nOne?,hush,soon", "Row 2 .* time limit"),
        ("One?\nA) hush\nB) b\nANSWER: C", "Line 4 .* does not name one of its options"),
        ("One?\nA) hush\nB) b\nTwo?\nA) a\nB) b\nANSWER: A", "Line 4 .* neither the next option"),
        ("One?\nA) hush\nB) b\nANSWER: A\nTwo?", "Line 5 .* has no answer"),
        ("x" * 1001 + ",a,b", "over 1,000 characters"),
        ("One?,a," + "x" * 301, "over 300 characters"),
        ("Question,Right,Time\nOne?,hush,3601", "seconds up to 3,600"),
        ("One?,a,b,c,d,e,f,g", "may have 6"),
        ("Q?,a\n" * 10_001, "limit of 10,000 rows"),
        ("Question,Right,Wrong\n", "No row"),
        ("", "No row"),
    ],
    ids=lambda text: text[:20],
)
def test_a_fault_or_a_second_meaning_is_named_and_no_answer_is_quoted(saved, fault):
    with pytest.raises(GameError, match=fault) as raised:
        read_quiz(saved)
    assert "hush" not in str(raised.value)


@pytest.mark.parametrize(
    ("saved", "fault"),
    [
        ("2+2?,4,3,5,2", "column E could be answers, or a key"),
        ("2+2?,3,4,2|3+3?,5,6,7,2", "column E could be answers, or a key"),
        ("2+2?,3,4,5,2,20", "column E could be answers, or a key"),
        ("2+2?,3,4,5,2,easy", "column E could be answers, or a key"),
        ("7 times 3?,21,24,28,3", "column E could be answers, or a key"),
        ("Calcium?,Ca,Cl,Cm,C", "column E could be answers, or a key"),
        ("The first letter?,A,D,C,B", "column B could be answers, or a key"),
        ("Barks?,Cat,Dog,Hen,dog", "column E could be answers, or a key"),
        ("Barks?,Cat,Dog,Hen,4", "column E could be answers, a key or time limits"),
        ("Barks?,Cat,Dog,Hen,Correct: B", "column E could be answers, a key or time limits"),
        ("Peru?,Lima,Quito,30", "column D could be answers, a key or time limits"),
        ("Barks?,Cat,*Dog,Hen", "columns B, C and D are ticked"),
        ("Barks?,A) Cat,B) Dog,Dog", "columns B, C and D are ticked or lettered"),
        ("The sky is green.,True,False,0", "column D could mean false"),
        ("Q1,Peru?,Lima,Quito", "columns A and B could hold the questions"),
        ("1,2+2,4,5|2,3+3,6,7", "columns A and B could hold the questions"),
        ("In 1969, who landed?,Armstrong,Glenn|Peru?,Lima,Quito", "Row 1 .* its question in column B"),
        ("Kysymys,Oikein,Väärin|Peru?,Lima,Quito", "Row 1 .* looks like headings"),
        ("Вопрос,Верно,Неверно|Перу,Лима,Кито", "Row 1 .* looks like headings"),
        ("Α/Α,ΕΡΩΤΗΣΗ:,Σωστό,Λάθος|1,Περού,Λίμα,Κίτο", "Row 1 .* looks like headings"),
        ("Question,Ответ|Перу,Лима|Чили,Сантьяго", "Row 1 .* looks like headings"),
        ("2+2?,2,7,4,9|3+3?,1,6,8,9|4+4?,3,6,7,8", "column B could be answers, or a key"),
    ],
)
def test_a_tiny_file_with_two_meanings_is_refused_with_the_cure(saved, fault):
    with pytest.raises(GameError, match=f"{fault}.*[Hh]ead"):
        read_quiz(saved.replace("|", "\n"))


def test_three_rows_are_enough_to_show_a_key_among_large_numbers():
    saved = "12 times 12?,124,144,132,2\n7 times 3?,21,24,28,1\n9 times 9?,72,99,81,3"
    assert [right for _, [right], _ in read(saved)] == ["144", "21", "81"]
